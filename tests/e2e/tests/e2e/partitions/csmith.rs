//! Random programs compute the same when they are split. `PASSLINK_TEST_CSMITH=200` runs more.

use super::{cases, link};
use anyhow::{Result, ensure};
use passlink_corpus::{Run, stock};
use std::process::Command;

/// What `timeout` exits with when its time is up. Some of csmith's programs never end.
const TIMED_OUT: i32 = 124;

#[test]
fn programs_give_the_checksums_of_unoptimized_builds() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let [source, object, program] = ["p.c", "p.o", "p"].map(|name| scratch.path().join(name));
    let clang = |flags: &[&str]| -> Result<Command> {
        let mut clang = stock("clang")?;
        clang.args(["-w", "-I/usr/include/csmith"]).args(flags).arg(&source).arg("-o");
        Ok(clang)
    };
    let (mut left, mut seed) = (cases("PASSLINK_TEST_CSMITH", 4)?, 0);
    while left > 0 {
        seed += 1;
        let mut csmith = Command::new("csmith");
        csmith
            .current_dir(&scratch)
            .args(["--seed", &seed.to_string(), "--output", "p.c"])
            .capture()?;
        clang(&["-O0"])?.arg(&program).capture()?;
        let expected = Command::new("timeout").arg("1").arg(&program).output()?;
        if expected.status.code() == Some(TIMED_OUT) {
            continue;
        }
        ensure!(expected.stdout.starts_with(b"checksum"), "seed {seed} has no checksum");

        // Left to itself, the inliner makes one function of most of these programs.
        let variant =
            [["-fno-inline", "-g"], ["-fno-inline", "-g0"], ["-finline", "-g0"]][seed % 3];
        clang(&["-O2", "-flto", "-c"])?.arg(&object).args(variant).capture()?;
        let mut linker = link(std::slice::from_ref(&object), 1, &program)?;
        let report = linker.arg("-mllvm=-passlink-report").capture()?.stderr;
        ensure!(
            String::from_utf8(report)?.contains("partitions optimized"),
            "seed {seed} is not split"
        );
        let found = Command::new("timeout").arg("60").arg(&program).capture()?;
        ensure!(found.stdout == expected.stdout, "seed {seed} gives another checksum");
        left -= 1;
    }
    Ok(())
}
