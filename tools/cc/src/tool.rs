//! `-cc1` and its siblings, which the driver runs.

use crate::{
    compiler_cache, mllvm, paths,
    words::{Words, after, has},
};
use anyhow::Context;
use passlink_host::or_exit;
use passlink_schedule::output;
use std::{
    ffi::{OsString, c_char, c_int},
    os::unix::process::ExitStatusExt,
    process::Command,
};

/// With one of these, `-cc1` makes no IR.
const WITHOUT_IR: &[&str] = &[
    "-analyze",
    "-analyzer-checker-help",
    "-analyzer-checker-help-alpha",
    "-analyzer-checker-help-developer",
    "-analyzer-checker-option-help",
    "-analyzer-checker-option-help-alpha",
    "-analyzer-checker-option-help-developer",
    "-analyzer-config-help",
    "-analyzer-list-enabled-checkers",
    "--print-enabled-extensions",
    "--print-supported-cpus",
    "--print-supported-extensions",
    "-print-enabled-extensions",
    "-print-supported-cpus",
    "-print-supported-extensions",
];

pub fn is_named_by(words: &[OsString]) -> bool {
    words.get(1).is_some_and(|word| after("-cc1", word).is_some())
}

/// Whether the job runs here. Stock clang does the rest, such as assembling and static analysis,
/// whose code would only slow down the start of each compile.
pub fn is_ours(words: &[OsString]) -> bool {
    words[1] == "-cc1" && !WITHOUT_IR.iter().any(|flag| has(words, flag))
}

pub fn run(mut words: Vec<OsString>) -> c_int {
    unsafe extern "C" {
        fn passlink_cc_compile(words: Words, clang: *const c_char) -> c_int;
    }
    if is_ours(&words) {
        output::set(output::named_in(&words));
        // SAFETY: both live as long as the process.
        let status =
            unsafe { passlink_cc_compile(Words::leak(&words), paths::CLANG_FOR_C.as_ptr()) };
        if status == 0 {
            or_exit(compiler_cache::sign(&words));
        }
        return status;
    }
    or_exit(mllvm::take(&mut words));
    let status = Command::new(paths::CLANG).args(&words[1..]).status();
    let status = or_exit(status.with_context(|| format!("cannot run {}", paths::CLANG)));
    // As the driver's own handler reports a signal.
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1)
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_run_tool(words: Words) -> c_int {
    run(passlink_host::expand_response_files(&words.to_vec()))
}
