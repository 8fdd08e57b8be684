//! Real programs are split by default, and are as good as stock's.

use crate::harness::tool_path;
use anyhow::{Context, Result, ensure};
use passlink_corpus::{LUA, LUAU, Program, Run, SQLITE, llvm, stock};
use std::{fs, path::Path, process::Command};

type Measure = fn(&Program, &Path) -> Result<u64>;

fn file_size(_: &Program, executable: &Path) -> Result<u64> {
    Ok(fs::metadata(executable)?.len())
}

fn code_size(_: &Program, executable: &Path) -> Result<u64> {
    let table = stock("llvm-size")?.arg(executable).read()?;
    let text = table.lines().nth(1).and_then(|line| line.split_whitespace().next());
    Ok(text.context("no size")?.parse()?)
}

fn instructions(program: &Program, executable: &Path) -> Result<u64> {
    // valgrind cannot read all of DWARF 5.
    stock("llvm-strip")?.arg(executable).capture()?;
    let (workload, counts) = (program.workload(executable), executable.with_extension("counts"));
    let mut valgrind = Command::new("valgrind");
    valgrind.arg("--tool=callgrind").arg(format!("--callgrind-out-file={}", counts.display()));
    valgrind.arg(executable).args(workload.get_args()).capture()?;
    let counts = fs::read_to_string(counts)?;
    Ok(counts
        .lines()
        .find_map(|line| line.strip_prefix("summary: "))
        .context("no count")?
        .parse()?)
}

fn compare(program: &Program, flags: &[&str]) -> Result<()> {
    let (scratch, objects) = (tempfile::tempdir()?, program.objects(flags)?);
    let [ours, theirs] = ["split", "stock"].map(|name| scratch.path().join(name));
    program.link(&llvm()?.bin.join("ld.lld"), &objects, &theirs)?.capture()?;
    let mut link = program.link(&tool_path("examples/lto")?, &objects, &ours)?;
    let report = link.env("PASSLINK_OPTIONS", "-passlink-report").capture()?.stderr;
    ensure!(String::from_utf8(report)?.contains("partitions optimized and compiled"), "not split");
    program.check(&ours)?;

    let limits: [(&str, Measure, f64); 3] = [
        ("file size", file_size, 1.3),
        ("code size", code_size, 1.03),
        ("instructions", instructions, 1.02),
    ];
    for (what, measure, limit) in limits {
        let ratio = measure(program, &ours)? as f64 / measure(program, &theirs)? as f64;
        println!("{} {flags:?}: {what} {ratio:.4}", program.name);
        ensure!(ratio <= limit, "{what}: {ratio:.4} of stock's");
    }
    Ok(())
}

#[test]
fn c() -> Result<()> {
    compare(&LUA, &["-O2", "-flto"])
}

#[test]
fn cpp_with_debug_info() -> Result<()> {
    compare(&LUAU, &["-O2", "-g", "-flto"])
}

#[test]
#[ignore = "takes two minutes"]
fn the_rest() -> Result<()> {
    compare(&LUA, &["-O2", "-g", "-flto"])?;
    compare(&LUAU, &["-O2", "-flto"])?;
    compare(&SQLITE, &["-O2", "-flto"])?;
    compare(&SQLITE, &["-O2", "-g", "-flto"])
}
