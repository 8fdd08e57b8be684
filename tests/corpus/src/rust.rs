//! Bitcode from rustc.

use crate::{Run, cache, own};
use anyhow::Result;
use std::{fs, path::PathBuf, process::Command};

/// One module that rustc makes, with `flags` such as `-g` or `-O`, of a program with generics,
/// trait objects, threads, unwinding and `async`.
pub fn rust_bitcode(flags: &[&str]) -> Result<PathBuf> {
    let source = own("words.rs");
    let key = (flags, fs::read(&source)?, Command::new("rustc").arg("--version").read()?);
    let folder = cache::folder("words", key, |folder| {
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--emit=llvm-bc", "-Ccodegen-units=1"]).args(flags);
        rustc.arg(&source).arg("--out-dir").arg(folder).capture().map(drop)
    })?;
    Ok(folder.join("words.bc"))
}
