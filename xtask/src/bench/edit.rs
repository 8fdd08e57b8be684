//! From editing a pass to a new `opt`, against compiling the same pass as a C++ plugin.

use super::{Bench, Row};
use crate::cargo;
use anyhow::Result;
use passlink_corpus::{Run, own, stock};
use std::{fs::File, time::SystemTime};

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let mut ours = cargo::build_tools(bench.workspace, &["bye"]);
    ours.args(["--release", "--quiet", "--bin=opt"]).run()?;

    let mut theirs = stock("clang++")?;
    theirs.args(stock("llvm-config")?.arg("--cxxflags").read()?.split_whitespace());
    theirs
        .args(["-O2", "-fPIC", "-shared"])
        .arg(own("bye.cpp"))
        .arg("-o")
        .arg(bench.scratch.join("bye.so"));

    // A release build is not incremental, so a new date costs as much as new text.
    let source = File::open(bench.workspace.root.join("passes/bye/src/lib.rs"))?;
    let row = Row::new("edit a pass, rebuild opt; a C++ plugin", ours, theirs);
    Ok(vec![
        row.time(1.0 / 3.0)
            .seconds(3.0)
            .before_each_pair(move || Ok(source.set_modified(SystemTime::now())?)),
    ])
}
