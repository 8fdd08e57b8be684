//! A build without LLVM 22 stops with one message that names the fix.

use crate::harness::checkout;
use anyhow::Result;
use passlink_corpus::Run;
use std::{
    env, fs,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
    process::Command,
};

/// Fills `bin` with links to every program on `PATH` but LLVM's.
fn hide_llvm(bin: &Path) -> Result<()> {
    let path = env::var_os("PATH").unwrap_or_default();
    for entry in env::split_paths(&path).flat_map(fs::read_dir).flatten() {
        let entry = entry?;
        let (link, name) = (bin.join(entry.file_name()), entry.file_name().display().to_string());
        if !name.contains("llvm") && !name.contains("clang") && !link.is_symlink() {
            symlink(entry.path(), link)?;
        }
    }
    Ok(())
}

fn assert_one_message(bin: &Path, cause: &str) -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    // Apart from the other builds, whose build scripts would all have to run again afterwards.
    cargo.args(["build", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/missing-llvm")]);
    // Otherwise the number of errors would depend on which build script happens to run first.
    cargo.arg("--keep-going").current_dir(checkout());
    let stderr = cargo.env("PATH", bin).env_remove("PASSLINK_LLVM_CONFIG").refusal()?;
    let is_ours = |line: &&str| line.contains(cause) && line.contains("cargo xtask setup");
    let errors = stderr.lines().filter(|line| line.starts_with("error"));
    let (ours, others): (Vec<&str>, Vec<&str>) = errors.partition(is_ours);
    assert_eq!((ours.len(), others), (1, vec!["error: build script logged errors"]), "{stderr}");
    Ok(())
}

#[test]
fn no_llvm_and_another_llvm() -> Result<()> {
    let bin = tempfile::tempdir()?;
    hide_llvm(bin.path())?;
    assert_one_message(bin.path(), "does not run")?;

    let config = bin.path().join("llvm-config");
    fs::write(&config, "#!/bin/sh\necho 14.0.6\n")?;
    fs::set_permissions(&config, fs::Permissions::from_mode(0o755))?;
    assert_one_message(bin.path(), "is LLVM 14.0.6")
}
