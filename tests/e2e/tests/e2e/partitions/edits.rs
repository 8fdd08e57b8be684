//! After any edits, a link from the cache is a cold link. `PASSLINK_TEST_EDITS=100` makes more.

use super::{cases, generated::Program, link};
use crate::harness::same_bytes;
use anyhow::{Context, Result, ensure};
use passlink_corpus::Run;

fn follow_edits(seed: u64, flags: &[&str], options: &str) -> Result<()> {
    let (scratch, mut program) = (tempfile::tempdir()?, Program::new(seed));
    let [cache, warm, cold] = ["cache", "warm", "cold"].map(|name| scratch.path().join(name));
    let mut hits = 0;
    for edit in 0..cases("PASSLINK_TEST_EDITS", 8)? {
        let objects = program.compile(scratch.path(), flags)?;
        link(&objects, 40, &cold)?.env("PASSLINK_OPTIONS", options).arg("--threads=1").capture()?;
        let mut cached = link(&objects, 40, &warm)?;
        cached.env("PASSLINK_OPTIONS", options).env("PASSLINK_CACHE_DIR", &cache);
        let report = cached.args(["--threads=3", "-mllvm=-passlink-report"]).capture()?.stderr;
        let report = String::from_utf8(report)?;
        hits += usize::from(report.contains("partitions") && !report.contains(" 0 from the cache"));
        same_bytes(&warm, &cold)
            .and_then(|()| program.check(&warm))
            .context(format!("edit {edit}"))?;
        program.edit();
    }
    ensure!(hits > 0, "no partition ever came from the cache");
    Ok(())
}

#[test]
fn plain() -> Result<()> {
    follow_edits(1, &[], "")
}

#[test]
fn with_debug_info() -> Result<()> {
    follow_edits(2, &["-g"], "")
}

#[test]
fn with_a_whole_program_pass() -> Result<()> {
    follow_edits(3, &[], "-passlink-only=say -passlink-place=say-module@WholeProgram")
}
