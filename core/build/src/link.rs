//! The link arguments that put LLVM into a binary.

use crate::{Llvm, cargo, llvm::output};
use anyhow::Result;
use std::{fmt::Display, fs, path::PathBuf};

/// Linked whole, with all that they depend on, so that a plugin loaded at run time finds every
/// function and option that it would find in a stock tool.
const WHOLE_COMPONENTS: [&str; 4] = ["passes", "irreader", "asmprinter", "globalisel"];
const OTHER_COMPONENTS: [&str; 5] = ["all-targets", "lto", "dtlto", "option", "executionengine"];
/// In both of rustc's manglings. Exported, they would keep all of every crate in the binary.
const RUST_SYMBOLS: &str = "_R*; _ZN*17h????????????????E*;";

/// What the C++ in a package and its dependencies asks of the final link.
pub struct Needs {
    /// LLVM's symbols for which a bridge defines `__wrap_SYMBOL`.
    pub wrapped: Vec<String>,
    pub archives: Vec<String>,
    /// The one target that gets the arguments, if not all do.
    pub binary: Option<&'static str>,
}

impl Needs {
    pub fn inherited() -> Self {
        Self {
            wrapped: cargo::inherit("wrapped"),
            archives: cargo::inherit("archives"),
            binary: None,
        }
    }

    pub fn publish(&self) {
        cargo::publish("wrapped", &self.wrapped);
        cargo::publish("archives", &self.archives);
    }

    pub fn link_tests(&self, llvm: &Llvm) -> Result<()> {
        self.wrapped.iter().for_each(|symbol| self.argument(format!("-Wl,--wrap={symbol}")));
        llvm.ask(&["--link-shared", "--ldflags", "--libs"])?
            .iter()
            .for_each(|word| self.argument(word));
        Ok(())
    }

    pub fn link_executable(&self, llvm: &Llvm) -> Result<()> {
        // Relocating LLVM's tables would take longer than a small job does.
        self.argument("-no-pie");
        self.argument("-rdynamic");
        // To a loaded plugin that was linked with -lLLVM, the executable is that library. A second
        // copy would register every option twice. The version must exist, but holds no symbol:
        // a versioned malloc would not replace the C library's.
        let release = llvm.version.rsplit_once('.').map_or("", |(release, _patch)| release);
        let script = cargo::path("OUT_DIR").join("exports.map");
        fs::write(&script, format!("LLVM_{release} {{ local: {RUST_SYMBOLS} }};\n"))?;
        self.argument(format!("-Wl,-soname,libLLVM.so.{release}"));
        self.argument("-Xlinker");
        self.argument(format!("--version-script={}", script.display()));
        self.link_statically(llvm)
    }

    pub fn link_statically(&self, llvm: &Llvm) -> Result<()> {
        for symbol in &self.wrapped {
            self.argument(format!("-Wl,--wrap={symbol},--undefined=__wrap_{symbol}"));
        }
        // The ThinLTO cache key holds the build ID.
        self.argument("-Wl,--build-id");
        self.argument(format!("-L{}", llvm.lib.display()));

        self.argument("-Wl,--start-group,--whole-archive");
        let libraries = |names: &[&str]| llvm.ask(&[&["--link-static", "--libs"], names].concat());
        // Asking llvm-config for LTO would bring Polly along.
        let whole = [libraries(&WHOLE_COMPONENTS)?, vec!["-lLLVMLTO".into()]].concat();
        whole
            .iter()
            .filter(|library| *library != "-lLLVMSupport")
            .for_each(|word| self.argument(word));
        self.argument(support_without_solver(llvm)?.display());
        self.argument("-Wl,--no-whole-archive");
        for name in &self.archives {
            self.argument(llvm.archive(name)?.display());
        }
        let all = libraries(&OTHER_COMPONENTS)?;
        all.iter().filter(|library| !whole.contains(library)).for_each(|word| self.argument(word));
        self.argument("-Wl,--end-group");

        ["-lz", "-lzstd", "-lstdc++", "-lm", "-lgcc", "-lc"]
            .iter()
            .for_each(|word| self.argument(word));
        Ok(())
    }

    fn argument(&self, text: impl Display) {
        match self.binary {
            Some(name) => println!("cargo::rustc-link-arg-bin={name}={text}"),
            None => println!("cargo::rustc-link-arg={text}"),
        }
    }
}

/// One member of LLVM's support library calls Z3, which takes longer to load than a small job runs.
fn support_without_solver(llvm: &Llvm) -> Result<PathBuf> {
    let copy = cargo::path("OUT_DIR").join("libLLVMSupport.a");
    fs::write(&copy, fs::read(llvm.archive("LLVMSupport")?)?)?;
    output(llvm.tool("llvm-ar").arg("d").arg(&copy).arg("Z3Solver.cpp.o"))?;
    Ok(copy)
}
