//! Every IR helper, applied everywhere in real and random IR, leaves it valid.
//!
//! `tests/lit/ir` has the hand-picked cases: coroutines, funclets, `callbr` and odd types.

use crate::harness::tool;
use anyhow::{Result, ensure};
use passlink_corpus::{Run, SQLITE, in_parallel, rust_bitcode, stock};
use std::path::Path;

const EVERY_KIND: &str = "function(loop(torture-loop)),cgscc(torture-cgscc)";

/// `opt` verifies the result, as passlink does after each run.
fn torture(input: &Path, pipeline: &str, at_least: usize) -> Result<()> {
    let mut opt = tool("examples/opt")?;
    opt.arg(format!("-passes={pipeline}")).args(["-passlink-report", "-disable-output"]).arg(input);
    let report = String::from_utf8(opt.capture()?.stderr)?;
    let inserted = report.lines().find_map(|line| {
        line.strip_prefix("passlink: torture: ")?.strip_suffix(" calls inserted")?.parse().ok()
    });
    ensure!(inserted >= Some(at_least), "too little was done:\n{report}");
    Ok(())
}

#[test]
fn sqlite_with_debug_info() -> Result<()> {
    torture(&SQLITE.module(&["-g"])?, "function(sroa),torture", 100_000)
}

#[test]
fn rustc_bitcode() -> Result<()> {
    torture(&rust_bitcode(&["-g", "-O"])?, &format!("transform,{EVERY_KIND}"), 1000)
}

#[test]
fn llvm_stress() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let module = |seed| folder.path().join(format!("{seed}.ll"));
    let seeds = 1..=500;
    let generate = |seed| {
        let mut stress = stock("llvm-stress")?;
        stress.arg(format!("-seed={seed}")).args(["-size=100", "-o"]).arg(module(seed));
        Ok(stress)
    };
    in_parallel(seeds.clone().map(generate).collect::<Result<_>>()?)?;
    // Each function has its seed in its name, so an error still tells which.
    let all = folder.path().join("all.bc");
    stock("llvm-link")?.args(seeds.map(module)).arg("-o").arg(&all).capture()?;
    torture(&all, &format!("transform,{EVERY_KIND}"), 40_000)
}
