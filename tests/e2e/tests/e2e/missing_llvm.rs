//! A build without LLVM 22 stops with one message that names the fix.

use crate::harness::checkout;
use anyhow::Result;
use passlink_corpus::Run;
use std::{fs, os::unix::fs::PermissionsExt, path::Path, process::Command};

/// The lines of a failed `cargo build` that mention LLVM 22.
fn complaints(llvm_config: &Path) -> Result<Vec<String>> {
    let mut cargo = Command::new(env!("CARGO"));
    // Apart from the other builds, whose build scripts would all have to run again afterwards.
    cargo.args(["build", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/missing-llvm")]);
    let stderr =
        cargo.current_dir(checkout()).env("PASSLINK_LLVM_CONFIG", llvm_config).refusal()?;
    assert!(!stderr.contains("panicked"), "{stderr}");
    Ok(stderr.lines().filter(|line| line.contains("LLVM 22")).map(String::from).collect())
}

#[test]
fn no_llvm_and_another_llvm() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let config = scratch.path().join("llvm-config");
    let absent = complaints(&config)?;

    fs::write(&config, "#!/bin/sh\nprintf '%s\\n' 14.0.6 /old/bin /old/lib /old/include\n")?;
    fs::set_permissions(&config, fs::Permissions::from_mode(0o755))?;
    let other = complaints(&config)?;

    for (lines, cause) in [(absent, "does not run"), (other, "is LLVM 14.0.6")] {
        assert_eq!(lines.len(), 1, "{lines:#?}");
        assert!(lines[0].contains(cause) && lines[0].contains("cargo xtask setup"), "{lines:?}");
    }
    Ok(())
}
