//! The link arguments that put LLVM into a binary.

use crate::{Llvm, cargo};
use anyhow::Result;
use std::{fmt::Display, fs};

/// Linked whole, with all that they depend on, so that a plugin loaded at run time finds every
/// function and option that it would find in a stock tool.
const WHOLE_COMPONENTS: [&str; 4] = ["passes", "irreader", "asmprinter", "globalisel"];

/// What the C++ in a package and its dependencies asks of the final link.
pub struct Needs {
    /// LLVM's symbols for which a bridge defines `__wrap_SYMBOL`.
    pub wrapped: Vec<String>,
    pub archives: Vec<String>,
}

impl Needs {
    pub fn inherited() -> Self {
        Self { wrapped: cargo::inherit("wrapped"), archives: cargo::inherit("archives") }
    }

    pub fn publish(&self) {
        cargo::publish("wrapped", &self.wrapped);
        cargo::publish("archives", &self.archives);
    }

    pub fn link_tests(&self, llvm: &Llvm) -> Result<()> {
        self.wrapped.iter().for_each(|symbol| argument(format!("-Wl,--wrap={symbol}")));
        llvm.ask(&["--link-shared", "--ldflags", "--libs"])?.iter().for_each(argument);
        Ok(())
    }

    pub fn link_executable(&self, llvm: &Llvm) -> Result<()> {
        // Relocating LLVM's tables would take longer than a small job does.
        argument("-no-pie");
        argument("-rdynamic");
        // To a loaded plugin that was linked with -lLLVM, the executable is that library. A second
        // copy would register every option twice.
        let release = llvm.version.rsplit_once('.').map_or("", |(release, _patch)| release);
        let script = cargo::path("OUT_DIR").join("exports.map");
        fs::write(&script, format!("LLVM_{release} {{ global: *; }};\n"))?;
        argument(format!("-Wl,-soname,libLLVM.so.{release}"));
        argument("-Xlinker");
        argument(format!("--version-script={}", script.display()));
        self.link_statically(llvm)
    }

    pub fn link_statically(&self, llvm: &Llvm) -> Result<()> {
        for symbol in &self.wrapped {
            argument(format!("-Wl,--wrap={symbol},--undefined=__wrap_{symbol}"));
        }
        // The ThinLTO cache key holds the build ID.
        argument("-Wl,--build-id");
        argument(format!("-L{}", llvm.lib.display()));

        argument("-Wl,--start-group,--whole-archive");
        let whole = llvm.ask(&[&["--link-static", "--libs"], &WHOLE_COMPONENTS[..]].concat())?;
        whole.iter().for_each(argument);
        argument("-Wl,--no-whole-archive");
        for name in &self.archives {
            argument(llvm.archive(name)?.display());
        }
        let all =
            llvm.ask(&["--link-static", "--libs", "all-targets", "lto", "dtlto", "option"])?;
        all.iter().filter(|library| !whole.contains(library)).for_each(argument);
        argument("-Wl,--end-group");

        ["-lz", "-lzstd", "-lstdc++", "-lm", "-lgcc", "-lc"].iter().for_each(argument);
        Ok(())
    }
}

fn argument(text: impl Display) {
    println!("cargo::rustc-link-arg={text}");
}
