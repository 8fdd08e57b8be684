//! Builds C++ into a pass crate: an existing plugin, or functions for a pass in Rust to call.

use crate::{Llvm, cargo, llvm::output};
use anyhow::{Result, ensure};
use std::{
    collections::{BTreeSet, HashSet},
    env, fs,
    path::{Path, PathBuf},
};

const ENTRY: &str = "llvmGetPassPluginInfo";

/// The sources of a C++ plugin that defines `llvmGetPassPluginInfo`.
///
/// `passlink::cpp_plugin!` in the same crate registers it.
pub struct CppPlugin {
    sources: Vec<PathBuf>,
    flags: Vec<String>,
}

impl CppPlugin {
    pub fn new(sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let sources = sources.into_iter().map(|path| path.as_ref().into()).collect();
        Self { sources, flags: Vec::new() }
    }

    /// Adds a compiler flag, such as `-Iinclude`.
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.into());
        self
    }

    pub fn compile(self) {
        cargo::run(|llvm| {
            let objects = self.objects(llvm)?;
            let name = env::var("CARGO_PKG_NAME")?.replace('-', "_");
            isolate(llvm, &objects, &name)?;
            println!("cargo::rustc-env=PASSLINK_CPP_ENTRY={ENTRY}.{name}");
            // Whole, as in a shared library: a file may hold nothing but static constructors.
            Ok(llvm
                .cpp()?
                .objects(objects)
                .link_lib_modifier("+whole-archive")
                .try_compile(&name)?)
        });
    }

    fn objects(&self, llvm: &Llvm) -> Result<Vec<PathBuf>> {
        let mut build = llvm.cpp()?;
        let objects = build
            .flags(&self.flags)
            .flag("-MMD")
            .files(&self.sources)
            .try_compile_intermediates()?;
        objects.iter().try_for_each(|object| watch_dependencies(&object.with_extension("d")))?;
        Ok(objects)
    }
}

/// Compiles C++ files against LLVM's headers, and links them into this crate.
pub fn cpp(sources: impl IntoIterator<Item = impl AsRef<Path>>) {
    cargo::run(|llvm| {
        let name = env::var("CARGO_PKG_NAME")?.replace('-', "_") + "_cpp";
        Ok(llvm.cpp()?.objects(CppPlugin::new(sources).objects(llvm)?).try_compile(&name)?)
    });
}

/// Reruns the build script when a file in a make-style dependency list changes.
fn watch_dependencies(list: &Path) -> Result<()> {
    let rule = fs::read_to_string(list)?.replace("\\\n", " ").replace("\\ ", "\0");
    for file in rule.split_whitespace().skip(1) {
        println!("cargo::rerun-if-changed={}", file.replace('\0', " "));
    }
    Ok(())
}

/// Gives a plugin's own symbols a suffix. Two plugins both define the entry point, and may both
/// have a `HelloPass`, whose inline functions the linker would merge without a word.
fn isolate(llvm: &Llvm, objects: &[PathBuf], suffix: &str) -> Result<()> {
    let own: BTreeSet<String> = llvm.symbols(objects)?.into_iter().collect();
    ensure!(own.contains(ENTRY), "the C++ sources do not define {ENTRY}");
    // What LLVM defines too stays shared: the addresses of some templates' statics are identities.
    let archives = llvm.ask(&["--link-static", "--libfiles", "passes"])?;
    let shared: HashSet<String> = llvm.symbols(&archives)?.into_iter().collect();
    let renames: String = own
        .iter()
        .filter(|symbol| !shared.contains(*symbol))
        .map(|symbol| format!("{symbol} {symbol}.{suffix}\n"))
        .collect();
    let list = cargo::path("OUT_DIR").join("renames.txt");
    fs::write(&list, renames)?;
    for object in objects {
        output(llvm.tool("llvm-objcopy").arg("--redefine-syms").arg(&list).arg(object))?;
    }
    Ok(())
}
