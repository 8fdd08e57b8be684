//! A WholeProgram pass needs full LTO, so the driver turns it on.

use crate::words::{after, has};
use anyhow::{Result, bail};
use passlink::Stage;
use passlink_schedule::selection::{is_active, staged};
use std::ffi::OsString;

/// The first plugin that needs the whole program.
pub fn plugin() -> Option<&'static str> {
    let mut plugins = staged(Stage::WholeProgram).map(|entry| entry.plugin);
    plugins.find(|plugin| is_active(plugin)).map(|plugin| plugin.name)
}

/// Puts full LTO in the place of whatever the driver's arguments ask for, `-fno-lto` aside.
pub fn force_lto(words: &mut Vec<OsString>) {
    let is_mode = |word: &OsString| word == "-flto" || after("-flto=", word).is_some();
    let last = words.iter().rfind(|word| is_mode(word) || *word == "-fno-lto");
    // The backend of a distributed link has to make an object.
    let is_backend = words.iter().any(|word| after("-fthinlto-index=", word).is_some());
    if plugin().is_some() && last.is_none_or(is_mode) && !is_backend {
        words.retain(|word| !is_mode(word) && word != "-fno-lto");
        words.insert(1, "-flto=full".into());
    }
}

/// Refuses a `-cc1` job that makes native code, if the driver was given `-fno-lto`.
pub fn check(arguments: &[OsString], job: &[OsString]) -> Result<()> {
    match plugin() {
        Some(name) if has(arguments, "-fno-lto") && (has(job, "-emit-obj") || has(job, "-S")) => {
            bail!(
                "plugin '{name}' needs the whole program, which -fno-lto rules out; \
             remove -fno-lto, or give -mllvm -passlink-disable={name}"
            )
        }
        _ => Ok(()),
    }
}
