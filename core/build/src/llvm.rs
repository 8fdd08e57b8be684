//! Finds LLVM 22.

use anyhow::{Context, Result, bail, ensure};
use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

const INSTALL: &str = "Run `cargo xtask setup` in passlink's checkout, which installs Debian's \
    llvm-22-dev and its companions, or set PASSLINK_LLVM_CONFIG to the llvm-config of an LLVM 22";

/// An installation of LLVM 22.
pub struct Llvm {
    config: PathBuf,
    /// Such as `22.1.8`.
    pub version: String,
    pub bin: PathBuf,
    pub lib: PathBuf,
    pub include: PathBuf,
}

impl Llvm {
    /// Asks `PASSLINK_LLVM_CONFIG`, else `llvm-config-22`, else `llvm-config`.
    pub fn find() -> Result<Self> {
        let candidates: Vec<PathBuf> = match env::var_os("PASSLINK_LLVM_CONFIG") {
            Some(config) => vec![config.into()],
            None => vec!["llvm-config-22".into(), "llvm-config".into()],
        };
        let facts = ["--version", "--bindir", "--libdir", "--includedir"];
        let answer = candidates
            .iter()
            .find_map(|config| Some((config, output(Command::new(config).args(facts)).ok()?)));
        let Some((config, answer)) = answer else {
            bail!(
                "passlink needs LLVM 22, but {} does not run. {INSTALL}.",
                candidates[0].display()
            );
        };
        let mut lines = answer.lines();
        let mut next = || lines.next().unwrap_or_default();
        let llvm = Self {
            config: config.clone(),
            version: next().into(),
            bin: next().into(),
            lib: next().into(),
            include: next().into(),
        };
        ensure!(
            llvm.version.starts_with("22."),
            "passlink needs LLVM 22, but {} is LLVM {}. {INSTALL}.",
            config.display(),
            llvm.version
        );
        require(&llvm.include.join("llvm/Passes/PassBuilder.h"))?;
        require(&llvm.bin.join("clang++"))?;
        Ok(llvm)
    }

    /// A command that runs one of this LLVM's programs.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.bin.join(name))
    }

    /// The words that `llvm-config` prints for `args`.
    pub(crate) fn ask(&self, args: &[&str]) -> Result<Vec<String>> {
        Ok(words(&output(Command::new(&self.config).args(args))?))
    }

    pub(crate) fn archive(&self, name: &str) -> Result<PathBuf> {
        let path = self.lib.join(format!("lib{name}.a"));
        require(&path)?;
        Ok(path)
    }

    /// The global symbols that `files` define.
    pub(crate) fn symbols(&self, files: &[impl AsRef<OsStr>]) -> Result<Vec<String>> {
        let flags = ["--defined-only", "--extern-only", "--format=just-symbols", "--quiet"];
        let mut symbols = words(&output(self.tool("llvm-nm").args(flags).args(files))?);
        symbols.retain(|symbol| !symbol.ends_with(':'));
        Ok(symbols)
    }

    /// A C++ build with the settings that this LLVM's libraries were built with.
    pub(crate) fn cpp(&self) -> Result<cc::Build> {
        let mut build = cc::Build::new();
        // LLVM's templates are too slow unoptimized, and their debug info slows every link.
        build.cpp(true).opt_level(2).debug(false).force_frame_pointer(false).warnings(false);
        build.compiler(self.cpp_compiler()).flag("-isystem").flag(&self.include);
        // The final link decides between the static and the shared one.
        build.cpp_link_stdlib(None);
        for flag in self.ask(&["--cxxflags"])?.iter().filter(|flag| !flag.starts_with("-I")) {
            build.flag(flag);
        }
        if self.ask(&["--assertion-mode"])? == ["OFF"] {
            build.define("NDEBUG", None);
        }
        Ok(build)
    }

    /// This LLVM's clang, behind Debian's ccache where that is installed: cargo would compile the
    /// same C++ again for each profile and target directory.
    fn cpp_compiler(&self) -> PathBuf {
        let cached = Path::new("/usr/lib/ccache/clang++-22");
        if cached.exists() { cached.into() } else { self.bin.join("clang++") }
    }
}

fn require(path: &Path) -> Result<()> {
    ensure!(path.exists(), "passlink needs {}, which is missing. {INSTALL}.", path.display());
    Ok(())
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(String::from).collect()
}

/// What a command prints; its own complaint if it fails.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
