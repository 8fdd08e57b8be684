//! Runs LTO on the claimed files, and gives the linker the objects.

use crate::{api::Linker, claim::Claimed, options::Options, resolve::Names};
use anyhow::{Context, Result};
use passlink_engine::{
    driver::{self, Product, Products},
    linker,
};
use std::{
    ffi::OsStr,
    fs,
    os::unix::ffi::{OsStrExt, OsStringExt},
    path::Path,
    process,
};
use tempfile::TempDir;

/// Returns the folder of the objects, unless the user keeps them. Ends the process if the options
/// ask for something other than a linked output.
pub fn run(linker: &Linker, options: &Options, claimed: Vec<Claimed>) -> Result<Option<TempDir>> {
    let settings = &options.settings;
    let output = settings.output.get();
    // GNU ld has made an empty output by now, which would pass for the result of a failed link.
    let products = driver::removing_on_failure(output, || compile(linker, options, claimed))?;
    driver::shut_down();

    let stops_here = settings.thin.index_only || settings.product != Product::Objects;
    let mut folder = None;
    let stem = match options.object_path {
        _ if matches!(settings.product, Product::Bitcode | Product::Assembly) => output.into(),
        [] if settings.save_temps || stops_here => [output, b".lto.o"].concat(),
        [] => {
            let made = tempfile::Builder::new().prefix("passlink-objects-").tempdir();
            let made = folder.insert(made.context("cannot make a folder for the objects")?);
            made.path().join("lto.o").into_os_string().into_vec()
        }
        given => given.into(),
    };
    if stops_here && fs::metadata(path(output)).is_ok_and(|it| it.is_file() && it.len() == 0) {
        fs::remove_file(path(output))?;
    }
    for (task, contents) in products {
        let number = if task == 0 { String::new() } else { task.to_string() };
        let name = [&stem, number.as_bytes()].concat();
        driver::write(path(&name), &contents)?;
        if !stops_here {
            linker.add_object(&name).with_context(|| path(&name).display().to_string())?;
        }
    }
    if stops_here {
        process::exit(0);
    }
    if !options.library_path.is_empty() {
        linker.add_library_path(options.library_path)?;
    }
    Ok(folder)
}

fn compile(linker: &Linker, options: &Options, claimed: Vec<Claimed>) -> Result<Products> {
    let settings = &options.settings;
    let mut files = Vec::new();
    for file in claimed {
        let is_in_link = linker.resolve(file.handle, file.symbols)?;
        if settings.thin.index_only {
            driver::write_empty_index(&settings.thin, file.input.name(), is_in_link)?;
        }
        files.extend(is_in_link.then_some(file));
    }
    let names = Names::new(linker, &files)?;
    let resolutions: Vec<_> = files.iter().map(|file| names.resolutions(file)).collect();
    linker::enable(linker::Options {
        partitions_given: settings.partitions != 0,
        cache_policy: String::from_utf8_lossy(settings.cache_policy.get()).into(),
    });
    driver::link(settings, files.into_iter().map(|file| file.input).zip(resolutions).collect())
}

fn path(name: &[u8]) -> &Path {
    OsStr::from_bytes(name).as_ref()
}
