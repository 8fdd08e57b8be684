//! The bridges to C++ and the reducer touch only memory that is theirs.

use crate::harness::{checkout, tool_path};
use anyhow::{Result, ensure};
use passlink_corpus::{Run, stock};
use std::{fs, process::Command};

const PLUGINS: &str = "-passlink-only=watermark,call-count,cpp-one -passlink-report";
/// The options and the command line last as long as the process.
const SUPPRESSIONS: &str = "{\nstart\nMemcheck:Leak\n...\nfun:*passlink_host*start*\n}\n\
                            {\nargv\nMemcheck:Leak\n...\nfun:*Argv*new*\n}\n";

/// Runs a test tool on `in.bc`. Each process, forked ones too, must leave a clean log.
fn memcheck(tool: &str, options: &str, arguments: &str, flags: &[&str]) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let source = checkout().join("tests/lit/reduce/Inputs/program.c");
    let mut clang = stock("clang")?;
    clang.args(["-O2", "-g", "-fPIC", "-Xclang", "-disable-llvm-passes", "-flto", "-c"]);
    clang.args(flags).arg(source).args(["-o", "in.bc"]).current_dir(&scratch).capture()?;
    // valgrind cannot read all of DWARF 5.
    let (whole, copy) = (tool_path(&format!("examples/{tool}"))?, scratch.path().join(tool));
    stock("llvm-objcopy")?.arg("--strip-debug").args([&whole, &copy]).capture()?;
    let logs = scratch.path().join("logs");
    fs::create_dir(&logs)?;
    fs::write(scratch.path().join("known"), SUPPRESSIONS)?;

    let mut valgrind = Command::new("valgrind");
    valgrind.current_dir(&scratch).env("PASSLINK_OPTIONS", options).arg("--log-file=logs/%p");
    // mimalloc's new is its malloc. Only opt frees what it has before it ends.
    valgrind.args(["--show-mismatched-frees=no", "--errors-for-leak-kinds=definite"]);
    valgrind.args((tool == "opt").then_some("--leak-check=full"));
    valgrind.args(["--suppressions=known", "--error-markers=FAULT"]);
    valgrind.arg(copy).args(arguments.split(' ')).capture()?;

    let mut watched = false;
    for log in fs::read_dir(logs)? {
        let log = fs::read_to_string(log?.path())?;
        ensure!(!log.contains("FAULT"), log);
        watched |= log.contains("total heap usage") && !log.contains("usage: 0 allocs");
    }
    ensure!(watched, "valgrind did not see the heap");
    Ok(())
}

#[test]
fn the_api_and_the_scheduler() -> Result<()> {
    let passes = "transform,default<O2>,function(loop(facts-loop,torture-loop),facts-blocks,facts-memory),\
                  cgscc(torture-cgscc),facts-calls,custom-total,torture,transform";
    memcheck("opt", PLUGINS, &format!("in.bc -o out.bc -passes={passes}"), &[])
}

#[test]
fn partitions_and_their_cache() -> Result<()> {
    let options = "-passlink-only=call-count -passlink-partition-size=1";
    memcheck("lto", options, "-shared in.bc -o out --thinlto-cache-dir=cache", &[])
}

#[test]
fn a_thin_link() -> Result<()> {
    memcheck("lto", PLUGINS, "-shared in.bc -o out", &["-flto=thin"])
}

#[test]
fn the_reducer() -> Result<()> {
    let arguments = "in.bc --max-pass-iterations=1 -- -passes=sroa,instcombine,planted -planted-fault=error -planted-shape=xor";
    memcheck("reduce", "-passlink-only=", arguments, &[])
}
