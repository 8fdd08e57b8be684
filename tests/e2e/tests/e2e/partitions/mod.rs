//! Partitioned full LTO and its cache. tests/lit/partition has the small cases.

mod build;
mod differential;
mod edits;
mod faults;
mod flags;
mod generated;
mod threads;
mod warm;

use crate::harness::{is_thorough, tool_path};
use anyhow::Result;
use passlink_corpus::{linker_of, stock};
use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

/// Our linker's own command for a C program, with partitions of up to `size` instructions.
fn link(objects: &[PathBuf], size: usize, output: &Path) -> Result<Command> {
    let mut clang = stock("clang")?;
    clang.arg("-fuse-ld=lld").arg(format!("--ld-path={}", tool_path("examples/lto")?.display()));
    let mut linker = linker_of(clang.args(objects).arg("-o").arg(output))?;
    linker.arg(format!("-mllvm=-passlink-partition-size={size}"));
    linker.env_remove("PASSLINK_CACHE_DIR").env_remove("MAKEFLAGS").env_remove("CARGO_MAKEFLAGS");
    Ok(linker)
}

/// How many cases to run: the number in `variable`, or else few enough for every build.
fn cases(variable: &str, usual: u64) -> Result<u64> {
    Ok(env::var(variable).map_or(Ok(usual), |text| text.parse())?)
}
