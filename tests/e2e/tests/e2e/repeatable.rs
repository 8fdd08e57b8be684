//! Threads do not change what a link writes.

use crate::harness::{same_bytes, tool};
use anyhow::Result;
use passlink_corpus::{Run, in_parallel, linker_of};
use std::{fs, process::Command};

const MODULES: usize = 8;
const OPTIONS: &str = "-wave-goodbye -polly -passlink-report";

/// Each module has a loop for Polly, and calls the next one.
fn source(number: usize) -> String {
    let next = number + 1;
    format!(
        "static int table[64];
         __attribute__((noinline)) static void fill(int n) {{ for (int i = 0; i < 64; i++) table[i] = i * n; }}
         int step{next}(int);
         int step{number}(int n) {{ fill(n); return table[n] + ({next} < {MODULES} ? step{next}(n) : 0); }}"
    )
}

#[test]
fn fifty_threaded_thin_links_give_one_binary() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let passcc = || -> Result<Command> {
        let mut passcc = tool("passcc")?;
        passcc.args(["-O3", "-flto=thin"]).current_dir(&scratch).env("PASSLINK_OPTIONS", OPTIONS);
        Ok(passcc)
    };
    let main =
        format!("int step0(int); int main(int n, char **v) {{ return step0(n) != {MODULES}; }}");
    let (mut compiles, mut link) = (Vec::new(), passcc()?);
    for (number, text) in (0..MODULES).map(source).chain([main]).enumerate() {
        fs::write(scratch.path().join(format!("{number}.c")), text)?;
        let mut compile = passcc()?;
        compile.args(["-c", &format!("{number}.c")]);
        compiles.push(compile);
        link.arg(format!("{number}.o"));
    }
    in_parallel(compiles)?;

    let mut lto = linker_of(link.args(["-o", "program", "-Wl,--thinlto-jobs=8"]))?;
    let report = lto.current_dir(&scratch).env("PASSLINK_OPTIONS", OPTIONS).capture()?.stderr;
    let report = String::from_utf8(report)?;
    assert!(report.contains("Bye: main") && report.contains("call-count at Late"), "{report}");
    let (program, first) = (scratch.path().join("program"), scratch.path().join("first"));
    fs::rename(&program, &first)?;
    let printed = Command::new(&first).env("PASSLINK_WATERMARK", "show").capture()?.stderr;
    assert!(printed.starts_with(b"watermark: passlink\n1\t"), "{}", printed.escape_ascii());

    for _ in 1..50 {
        lto.capture()?;
        same_bytes(&program, &first)?;
    }
    Ok(())
}
