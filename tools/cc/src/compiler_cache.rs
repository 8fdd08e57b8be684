//! Shows ccache and sccache the options that are on no command line.
//!
//! They know an object by the preprocessor's output, so a digest of the options goes there. It is
//! spelled as the name of a header that does not exist, which stops their short cut past the
//! preprocessor: that needs to read each header.

use crate::words::has;
use anyhow::{Context, Result, bail, ensure};
use memchr::memmem;
use passlink_schedule::{registry, selection};
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, Write},
    iter,
    os::unix::process::parent_id,
    path::PathBuf,
    process::Command,
};

const SIGNATURE: &str = "passlink-options-";

/// Adds to the output of a `-cc1` job that has preprocessed for one of them.
pub fn sign(job: &[OsString]) -> Result<()> {
    let makes_ir = value(job, "-x").is_some_and(|language| language != "assembler-with-cpp");
    if !(has(job, "-E") && makes_ir && ancestors().any(is_cache)) {
        return Ok(());
    }
    let digest = passlink_engine::identity()?.unwrap_or_default();
    let line = format!("\n# 1 \"{SIGNATURE}{digest}\"\n");
    match value(job, "-o").filter(|&output| output != "-") {
        Some(output) => File::options()
            .append(true)
            .open(output)
            .and_then(|mut it| it.write_all(line.as_bytes())),
        None => io::stdout().write_all(line.as_bytes()),
    }
    .context("cannot write the preprocessor's output")
}

/// Refuses a `-cc1` job whose object ccache would store without having run our preprocessor.
pub fn check(job: &[OsString]) -> Result<()> {
    let is_preprocessed =
        value(job, "-x").is_some_and(|it| it.to_string_lossy().ends_with("cpp-output"));
    let may_be_unsigned = !has(job, "-E") && (is_preprocessed || has(job, "-dependency-file"));
    if !may_be_unsigned || registry::plugins().next().is_none() {
        return Ok(());
    }
    let Some(ccache) = ancestors().find_map(ccache) else { return Ok(()) };
    // With -no-integrated-cpp an earlier job is yet to write it.
    let read = || fs::read(job.last()?).ok().filter(|input| !input.is_empty());
    if let Some(input) = is_preprocessed.then(read).flatten() {
        ensure!(
            memmem::find(&input, SIGNATURE.as_bytes()).is_some(),
            "ccache cannot see the plugins' options for a preprocessed file; set CCACHE_DISABLE=1"
        );
    } else {
        let mode = Command::new(ccache).arg("--get-config=depend_mode").output();
        ensure!(
            !mode.is_ok_and(|mode| mode.stdout.starts_with(b"true")),
            "ccache cannot see the plugins' options in its depend mode; set CCACHE_NODEPEND=1"
        );
    }
    Ok(())
}

/// For a compile with options among the linker's words, which ccache keeps from the preprocessor.
pub fn check_linker_options() -> Result<()> {
    let mut files = selection::active_plugins().flat_map(registry::files_of);
    match files.next().filter(|_| ancestors().any(is_cache)) {
        Some(file) => bail!(
            "a compiler cache cannot see that an option behind -Wl or -Xlinker may read {}; give it with -mllvm",
            file.display()
        ),
        None => Ok(()),
    }
}

fn is_cache(process: u32) -> bool {
    ccache(process).is_some() || is_sccache_server(process)
}

fn value<'a>(job: &'a [OsString], flag: &str) -> Option<&'a OsString> {
    job.windows(2).rfind(|pair| pair[0] == flag).map(|pair| &pair[1])
}

/// A script may stand between the cache and this program.
fn ancestors() -> impl Iterator<Item = u32> {
    iter::successors(Some(parent_id()), |process| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    })
}

fn ccache(process: u32) -> Option<PathBuf> {
    let program = fs::read_link(format!("/proc/{process}/exe")).ok()?;
    let name = program.file_name()?.to_string_lossy().into_owned();
    (name.contains("ccache") && !name.contains("sccache")).then_some(program)
}

/// It may have a compiler's name. Its client runs only what it does not cache.
fn is_sccache_server(process: u32) -> bool {
    let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
    memmem::find(&environment, b"SCCACHE_START_SERVER=1").is_some()
}
