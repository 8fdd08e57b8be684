//! Where the programs are that `passcc` works with.

use anyhow::{Context, Result};
use passlink_schedule::options::defaults::executable_as_run;
use std::{
    env,
    ffi::CStr,
    path::{self, PathBuf},
};

/// The clang that this one was built from. Its headers and runtimes are ours too.
pub const CLANG: &str = concat!(env!("PASSLINK_LLVM_BIN"), "/clang");
pub const CLANG_FOR_C: &CStr =
    match CStr::from_bytes_with_nul(concat!(env!("PASSLINK_LLVM_BIN"), "/clang\0").as_bytes()) {
        Ok(path) => path,
        Err(_) => unreachable!(),
    };
/// What the driver plans a link for, before `lto` takes its place.
pub const LLD: &str = concat!(env!("PASSLINK_LLVM_BIN"), "/ld.lld");

/// This program, by the path under which it finds the same `passlink.options` again.
pub fn passcc() -> Result<PathBuf> {
    path::absolute(executable_as_run()).context("cannot find the current directory")
}

pub fn lto() -> Result<PathBuf> {
    beside(&["lto"], "lto")
}

pub fn linker_plugin() -> Result<PathBuf> {
    beside(&["libpasslink_gold.so", "../lib/libpasslink_gold.so"], "gold")
}

/// Looks beside the link that was run, and then beside the file itself.
fn beside(names: &[&str], tool: &str) -> Result<PathBuf> {
    let homes = [passcc()?, env::current_exe()?];
    let mut places =
        homes.iter().flat_map(|home| names.iter().map(|name| home.with_file_name(name)));
    places.find(|place| place.is_file()).with_context(|| {
        format!(
            "this link needs {}, which is missing; build the package passlink-{tool} with the same --features",
            homes[1].with_file_name(names[0]).display()
        )
    })
}
