//! `setup` on systems that are made of scripts.

use anyhow::Result;
use fs_err as fs;
use passlink_corpus::{Run, llvm};
use std::{fs::Permissions, os::unix::fs::PermissionsExt, process::Command};
use tempfile::TempDir;

/// A `PATH` that holds only these scripts, and `setup` on it.
fn system(scripts: &[(&str, &str)]) -> Result<(TempDir, Command)> {
    let bin = tempfile::tempdir()?;
    for (name, body) in scripts {
        let path = bin.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{body}\n"))?;
        fs::set_permissions(path, Permissions::from_mode(0o755))?;
    }
    let mut setup = Command::new(env!("CARGO_BIN_EXE_xtask"));
    setup.arg("setup").env_clear().env("PATH", bin.path());
    Ok((bin, setup))
}

// One test: a script that one thread has open for writing cannot be run from another.
#[test]
fn installs_what_is_missing_or_says_what_to_install() -> Result<()> {
    let installed = "echo ccache installed; echo g++ installed; echo libxml2-dev config-files";
    let (_bin, mut debian) =
        system(&[("dpkg-query", installed), ("id", "echo 1000"), ("sudo", r#"echo "$@""#)])?;
    let output = debian.env("PASSLINK_LLVM_CONFIG", llvm()?.bin.join("llvm-config")).capture()?;
    let install = "apt-get install --yes --no-install-recommends libxml2-dev ";
    assert!(String::from_utf8(output.stdout)?.contains(install));
    assert!(String::from_utf8(output.stderr)?.contains(&format!("$ sudo {install}")));

    let (_bin, mut other) = system(&[])?;
    let error = other.refusal()?;
    assert!(error.contains("needs LLVM 22") && error.contains("liblld-22-dev"), "{error}");
    Ok(())
}
