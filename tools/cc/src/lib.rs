//! `clang`, with the plugins that are linked in.

mod cargo;
mod driver;
mod foreign;
mod inputs;
mod link;
mod mllvm;
mod paths;
mod tool;
mod whole_program;
mod words;

use libmimalloc_sys as _;
// Its hooks keep the stages' promise under -fthinlto-index.
use passlink_engine as _;
use passlink_selection as _;
use std::{env, ffi::c_int, process::ExitCode};
use words::Words;

unsafe extern "C" {
    safe fn passlink_cc_main(words: Words) -> c_int;
}

pub fn main() -> ExitCode {
    let args: Vec<_> = env::args_os().collect();
    passlink_host::start(&args);
    passlink_schedule::reproducer::enable();
    ExitCode::from(passlink_cc_main(Words::leak(&args)) as u8)
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_run(words: Words) -> c_int {
    let words = words.to_vec();
    if tool::is_named_by(&words) { tool::run(words) } else { driver::run(words) }
}
