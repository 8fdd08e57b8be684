//! What LLVM's cache key does not know: the plugins.

use anyhow::{Context, Result};
use passlink::{bytes::Bytes, internal::OPTIONS};
use passlink_host::or_exit;
use passlink_schedule::{options, registry, runtime, selection};
use sha2::{Digest, Sha256};
use std::{
    ffi::OsStr,
    fs,
    io::{self, ErrorKind},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    slice,
};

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
        let own = OPTIONS.iter().filter(|option| plugin.origin.contains(&option.origin()));
        let mut files: Vec<PathBuf> = own.flat_map(|option| option.files()).collect();
        files.extend((plugin.reads)());
        files.sort();
        for file in files {
            add_file(&mut digest, &file).with_context(|| format!("plugin '{}'", plugin.name))?;
        }
    }
    Ok(Some(format!("{:x}", digest.finalize())))
}

pub(crate) fn add(digest: &mut Sha256, bytes: &[u8]) {
    digest.update(bytes.len().to_le_bytes());
    digest.update(bytes);
}

pub(crate) fn add_file(digest: &mut Sha256, path: &Path) -> Result<()> {
    let mut contents = Sha256::new();
    match fs::File::open(path).and_then(|mut file| io::copy(&mut file, &mut contents)) {
        Ok(_) => add(digest, &contents.finalize()),
        // The plugin will say so itself if it needs the file.
        Err(error) if error.kind() == ErrorKind::NotFound => add(digest, b""),
        Err(error) => return Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
    Ok(())
}

fn key(loaded_plugins: &[Bytes]) -> Result<String> {
    let identity = identity()?;
    let arguments = crate::full::llvm_arguments();
    if identity.is_none() && loaded_plugins.is_empty() && arguments.is_empty() {
        return Ok(String::new());
    }
    let mut digest = Sha256::new();
    add(&mut digest, build_id()?);
    add(&mut digest, identity.unwrap_or_default().as_bytes());
    runtime::missing().for_each(|plugin| add(&mut digest, plugin.name.as_bytes()));
    arguments.iter().for_each(|word| add(&mut digest, word.as_bytes()));
    for path in loaded_plugins {
        add_file(&mut digest, OsStr::from_bytes(path.get()).as_ref())?;
    }
    Ok(format!("passlink:{:x}", digest.finalize()))
}

/// The key covers the active plugins only, and a custom pipeline may name a pass of another.
#[unsafe(no_mangle)]
extern "C" fn passlink_lto_escapes_cache_key(pipeline: Bytes) -> bool {
    let pipeline = String::from_utf8_lossy(pipeline.get());
    registry::passes()
        .any(|entry| pipeline.contains(entry.pass.name) && !selection::is_active(entry.plugin))
}

#[unsafe(no_mangle)]
extern "C" fn passlink_lto_cache_key(
    loaded_plugins: *const Bytes,
    count: usize,
    result: &mut std::mem::MaybeUninit<Bytes<'static>>,
) -> bool {
    // A hit would skip what the plugin prints or writes.
    if selection::active_plugins().any(|plugin| (plugin.prints)()) {
        return false;
    }
    // SAFETY: C++ lends the paths, in storage that is never null, for this call.
    let key = or_exit(key(unsafe { slice::from_raw_parts(loaded_plugins, count) }));
    result.write(Bytes::new(key.leak()));
    true
}
