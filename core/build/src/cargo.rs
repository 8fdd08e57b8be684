//! The conversation with cargo.

use crate::Llvm;
use anyhow::Result;
use std::{env, fs, path::PathBuf, process::Command};

/// Runs a build step. A failure is one line from cargo, not a panic.
pub fn run(step: impl FnOnce(&Llvm) -> Result<()>) {
    println!("cargo::rerun-if-env-changed=PASSLINK_LLVM_CONFIG");
    let outcome = Llvm::find().and_then(|llvm| {
        // An upgrade of LLVM replaces this file.
        println!("cargo::rerun-if-changed={}", llvm.bin.join("llvm-config").display());
        step(&llvm)
    });
    if let Err(error) = outcome {
        for line in format!("{error:#}").lines() {
            println!("cargo::error={line}");
        }
    }
}

pub fn path(variable: &str) -> PathBuf {
    env::var_os(variable).expect("cargo sets this for build scripts").into()
}

/// Whether the linker that cargo will run takes this argument.
pub fn linker_accepts(argument: &str) -> Result<bool> {
    let source = path("OUT_DIR").join("probe.rs");
    fs::write(&source, "fn main() {}")?;
    let mut rustc = Command::new(path("RUSTC"));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS")?.split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg(format!("-Clink-arg={argument}")).arg(&source).arg("--out-dir").arg(path("OUT_DIR"));
    Ok(rustc.output()?.status.success())
}

/// Hands a list to the build scripts of the packages that depend directly on this one.
pub fn publish(key: &str, items: &[String]) {
    println!("cargo::metadata={key}={}", items.join("\t"));
}

/// What the direct dependencies published under `key`.
pub fn inherit(key: &str) -> Vec<String> {
    let suffix = format!("_{}", key.to_uppercase());
    let mut items: Vec<String> = env::vars_os()
        .filter_map(|(name, list)| Some((name.into_string().ok()?, list.into_string().ok()?)))
        .filter(|(name, _)| name.starts_with("DEP_PASSLINK") && name.ends_with(&suffix))
        .flat_map(|(_, list)| list.split_terminator('\t').map(String::from).collect::<Vec<_>>())
        .collect();
    items.sort();
    items.dedup();
    items
}
