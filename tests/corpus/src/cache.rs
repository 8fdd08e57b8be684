//! Folders under `target/corpus` that are filled once.

use crate::Run;
use anyhow::{Context, Result};
use std::{
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

/// The folder for `key`, which `fill` fills if no thread or process has done so yet.
pub fn folder(
    name: &str,
    key: impl Hash,
    fill: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let folder = checkout.join(format!("target/corpus/{name}-{:016x}", hasher.finish()));
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    let lock = File::create(folder.join(".lock"))?;
    lock.lock()?;
    let complete = folder.join(".complete");
    if !complete.exists() {
        fill(&folder)?;
        File::create(complete)?;
    }
    Ok(folder)
}

/// The folder that holds each fetched crate under its name.
pub fn crates() -> Result<PathBuf> {
    let folder = folder("sources", include_str!("../sources/Cargo.lock"), |folder| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["vendor", "--locked", "--respect-source-config"]).arg(folder.join("crates"));
        cargo.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/sources")).capture().map(drop)
    })?;
    Ok(folder.join("crates"))
}
