//! What is known of a job before it runs.

use crate::settings;
use anyhow::{Context, Result};
use digest_io::IoWrapper;
use passlink_schedule::{
    options::{self, words},
    registry, runtime, selection,
};
use sha2::{Digest, Sha256};
use std::{
    fs::File,
    io::{self, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::Path,
};

pub type Key = [u8; 32];

/// What goes into each key of this link.
pub struct Salt(Sha256);

impl Salt {
    pub fn new() -> Result<Self> {
        let mut digest = Sha256::new();
        add(&mut digest, build_id()?);
        add(&mut digest, &settings::description());
        add(&mut digest, identity()?.unwrap_or_default().as_bytes());
        runtime::missing().for_each(|plugin| add(&mut digest, plugin.name.as_bytes()));
        // A custom pipeline may name a pass of a plugin that is not active.
        options::given().iter().for_each(|setting| add(&mut digest, setting.word().as_bytes()));
        settings::given_options().iter().for_each(|name| add(&mut digest, name.as_bytes()));
        for word in options::parsed_words() {
            if !words::option(&word).is_some_and(|(name, _)| options::is_neutral(&name)) {
                add(&mut digest, word.as_bytes());
            }
        }
        Ok(Self(digest))
    }

    /// The key for the result of `job` on `input`.
    pub fn key(&self, job: &str, input: &[u8]) -> Key {
        let mut digest = self.0.clone();
        add(&mut digest, job.as_bytes());
        add(&mut digest, input);
        digest.finalize().into()
    }
}

/// Changes with any change to the code of this tool or its plugins.
pub fn build_id() -> Result<&'static [u8]> {
    buildid::build_id().context("this tool was linked without --build-id")
}

/// A digest of what the active plugins will do, apart from their code: their order, their options
/// and the files that they read. `None` if the job's result is what a stock tool's would be.
pub fn identity() -> Result<Option<String>> {
    let (active, settings): (Vec<_>, _) = (selection::active_plugins().collect(), options::given());
    if active.is_empty() && settings.iter().all(|it| options::belongs_to_plugins(&it.name)) {
        return Ok(None);
    }
    let mut digest = Sha256::new();
    for setting in settings {
        add(&mut digest, setting.word().as_bytes());
    }
    for plugin in active {
        add(&mut digest, plugin.name.as_bytes());
        for file in registry::files_of(plugin) {
            add_file(&mut digest, &file).with_context(|| format!("plugin '{}'", plugin.name))?;
        }
    }
    Ok(Some(hex::encode(digest.finalize())))
}

pub(super) fn add(digest: &mut Sha256, bytes: &[u8]) {
    digest.update(bytes.len().to_le_bytes());
    digest.update(bytes);
}

pub(super) fn digest_of_file(path: &Path) -> io::Result<Key> {
    let mut contents = IoWrapper(Sha256::new());
    io::copy(&mut File::open(path)?, &mut contents)?;
    Ok(contents.0.finalize().into())
}

fn add_file(digest: &mut Sha256, path: &Path) -> Result<()> {
    match digest_of_file(path) {
        Ok(contents) => add(digest, &contents),
        // The plugin will say so itself if it needs the file.
        Err(error) if error.kind() == ErrorKind::NotFound => add(digest, b""),
        Err(error) => return Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
    Ok(())
}
