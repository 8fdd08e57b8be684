//! Compiles the C++ half of one of passlink's own crates.

use crate::{Llvm, cargo, layouts, link::Needs};
use anyhow::Result;
use std::{env, fs, path::PathBuf};

/// The files in a crate's `cpp/` folder, and the static libraries that they call beyond LLVM's.
///
/// Cargo does not pass link arguments from a library to a binary, so each bridge publishes its
/// needs, and those of its dependencies, under its package's `links` key.
#[derive(Default)]
pub struct Bridge {
    archives: Vec<String>,
}

impl Bridge {
    pub fn new() -> Self {
        Self::default()
    }

    /// Names static libraries in LLVM's `lib` folder, such as `lldELF`.
    pub fn needs(mut self, archives: &[&str]) -> Self {
        self.archives.extend(archives.iter().map(|name| name.to_string()));
        self
    }

    /// For a library. Its own tests use LLVM's shared library, which links in no time.
    pub fn library(self) {
        cargo::run(|llvm| self.compile(llvm)?.link_tests(llvm));
    }

    /// For a package with executables that hold LLVM.
    pub fn tool(self) {
        cargo::run(|llvm| self.compile(llvm)?.link_executable(llvm));
    }

    /// For a package in which only the executable `binary` holds LLVM.
    pub fn tool_named(self, binary: &'static str) {
        let binary = Some(binary);
        cargo::run(|llvm| Needs { binary, ..self.compile(llvm)? }.link_executable(llvm));
    }

    /// For a shared library that uses the LLVM of the program that loads it.
    pub fn loadable(self) {
        cargo::run(|llvm| self.compile(llvm)?.link_loadable(llvm));
    }

    fn compile(self, llvm: &Llvm) -> Result<Needs> {
        let folder = cargo::path("CARGO_MANIFEST_DIR").join("cpp");
        println!("cargo::rerun-if-changed={}", folder.display());
        let mut files: Vec<PathBuf> =
            fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
        files.sort();
        let (sources, mut headers): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|path| path.extension().is_some_and(|it| it == "cpp"));
        headers.retain(|path| {
            fs::read_to_string(path).is_ok_and(|it| it.contains("#ifdef __cplusplus"))
        });

        let mut includes = cargo::inherit("includes");
        includes.push(folder.display().to_string());
        cargo::publish("includes", &includes);
        layouts::write(llvm, &headers, &includes)?;

        let name = env::var("CARGO_PKG_NAME")?.replace('-', "_") + "_bridge";
        llvm.cpp()?
            // Pass managers have no public way to add a pass whose name is data, or to be edited.
            .flag("-fno-access-control")
            .warnings(true)
            .extra_warnings(false)
            .includes(&includes)
            .files(sources)
            .try_compile(&name)?;

        let symbols = llvm.symbols(&[cargo::path("OUT_DIR").join(format!("lib{name}.a"))])?;
        let wrapped = symbols.iter().filter_map(|symbol| symbol.strip_prefix("__wrap_"));
        let mut needs = Needs::inherited();
        needs.wrapped.extend(wrapped.map(String::from));
        needs.archives.extend(self.archives);
        needs.publish();

        println!("cargo::rustc-env=PASSLINK_LLVM_VERSION={}", llvm.version);
        println!("cargo::rustc-env=PASSLINK_LLVM_BIN={}", llvm.bin.display());
        Ok(needs)
    }
}
