//! The C and C++ programs: how each is compiled, linked and checked.

use crate::{Run, cache, in_parallel, llvm, own, stock};
use anyhow::{Result, ensure};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// A library from a crate, with a `main` of our own.
pub struct Program {
    pub name: &'static str,
    /// Our own source file.
    driver: &'static str,
    /// Our own file that the program is run on.
    input: &'static str,
    /// Folders of the fetched crates.
    sources: &'static [&'static str],
    includes: &'static [&'static str],
    defines: &'static [&'static str],
}

/// The Lua 5.4 interpreter: 33 C files. `lua SCRIPT` runs a script.
pub const LUA: Program = Program {
    name: "lua",
    driver: "lua.c",
    input: "workload.lua",
    sources: &["lua-src/lua-5.4.9"],
    includes: &["lua-src/lua-5.4.9"],
    defines: &["-DLUA_USE_POSIX"],
};

/// SQLite: one huge C file. `sqlite SCRIPT` runs SQL on a database in memory.
pub const SQLITE: Program = Program {
    name: "sqlite",
    driver: "sqlite.c",
    input: "workload.sql",
    sources: &["libsqlite3-sys/sqlite3"],
    includes: &["libsqlite3-sys/sqlite3"],
    defines: &[],
};

/// Zstandard: C with heavy inlining. `zstd FILE` compresses and restores text made from a file.
pub const ZSTD: Program = Program {
    name: "zstd",
    driver: "zstd.c",
    input: "workload.lua",
    sources: &[
        "zstd-sys/zstd/lib/common",
        "zstd-sys/zstd/lib/compress",
        "zstd-sys/zstd/lib/decompress",
    ],
    includes: &["zstd-sys/zstd/lib"],
    defines: &["-DZSTD_DISABLE_ASM"],
};

/// Luau's parser and printer: C++ with exceptions, virtual calls and the standard library.
/// `luau SCRIPT` parses a script and prints it back.
pub const LUAU: Program = Program {
    name: "luau",
    driver: "luau.cpp",
    input: "workload.lua",
    sources: &["luau0-src/luau/Ast/src", "luau0-src/luau/Common/src"],
    includes: &["luau0-src/luau/Ast/include", "luau0-src/luau/Common/include"],
    defines: &[],
};

pub const PROGRAMS: [Program; 4] = [LUA, SQLITE, ZSTD, LUAU];

/// Shipped beside the sources, but for another platform.
const FOREIGN: &str = "wasm32-wasi-vfs.c";

impl Program {
    pub fn is_cpp(&self) -> bool {
        self.driver.ends_with(".cpp")
    }

    /// Every source file, in a fixed order, the driver last.
    pub fn sources(&self) -> Result<Vec<PathBuf>> {
        let (crates, driver) = (cache::crates()?, own(self.driver));
        let mut files = Vec::new();
        for folder in self.sources {
            for entry in fs::read_dir(crates.join(folder))? {
                files.push(entry?.path());
            }
        }
        files.retain(|file| file.extension() == driver.extension() && !file.ends_with(FOREIGN));
        files.sort();
        files.push(driver);
        Ok(files)
    }

    /// The `-I` and `-D` flags that the sources need.
    pub fn cflags(&self) -> Result<Vec<String>> {
        let crates = cache::crates()?;
        let includes =
            self.includes.iter().map(|path| format!("-I{}", crates.join(path).display()));
        Ok(includes.chain(self.defines.iter().map(|define| define.to_string())).collect())
    }

    /// Stock `clang` or `clang++`.
    pub fn stock_compiler(&self) -> Result<PathBuf> {
        Ok(llvm()?.bin.join(if self.is_cpp() { "clang++" } else { "clang" }))
    }

    /// Compiles each source with any `compiler` to `folder/STEM.o`, on all cores.
    pub fn compile(&self, compiler: &Path, flags: &[&str], folder: &Path) -> Result<Vec<PathBuf>> {
        let cflags = self.cflags()?;
        let commands = self.sources()?.into_iter().map(|source| {
            let mut command = Command::new(compiler);
            command.args(&cflags).args(flags).arg("-c").arg(&source);
            command.arg("-o").arg(object(&source, folder));
            command
        });
        in_parallel(commands.collect())?;
        self.objects_in(folder)
    }

    /// What stock clang makes of each source with `flags`, such as `["-O2", "-g", "-flto=thin"]`.
    /// Cached: those who ask with the same flags in the same order share the work.
    pub fn objects(&self, flags: &[&str]) -> Result<Vec<PathBuf>> {
        let key =
            (flags, self.cflags()?, self.sources()?, fs::read(own(self.driver))?, &llvm()?.version);
        self.objects_in(&cache::folder(self.name, key, |folder| {
            self.compile(&self.stock_compiler()?, flags, folder).map(drop)
        })?)
    }

    /// The whole program as one bitcode file that is ready for `-O2` and not yet optimized.
    /// `flags` adds to that, as `-g` does. Cached.
    pub fn module(&self, flags: &[&str]) -> Result<PathBuf> {
        let unoptimized = ["-O2", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];
        let parts = self.objects(&[&unoptimized, flags].concat())?;
        let file = format!("{}.bc", self.name);
        let folder = cache::folder(self.name, &parts, |folder| {
            stock("llvm-link")?.args(&parts).arg("-o").arg(folder.join(&file)).capture().map(drop)
        })?;
        Ok(folder.join(file))
    }

    /// A command that has stock clang link `objects` with `linker`, an lld. Add flags and run it.
    pub fn link(&self, linker: &Path, objects: &[PathBuf], output: &Path) -> Result<Command> {
        let mut command = Command::new(self.stock_compiler()?);
        command.arg("-fuse-ld=lld").arg(format!("--ld-path={}", linker.display()));
        command.args(objects).args(["-lm", "-o"]).arg(output);
        Ok(command)
    }

    /// A command that runs a build of the program on its workload.
    pub fn workload(&self, executable: &Path) -> Command {
        let mut command = Command::new(executable);
        command.arg(own(self.input));
        command
    }

    /// Runs the workload and fails unless it prints the known results. Returns its standard error.
    pub fn check(&self, executable: &Path) -> Result<String> {
        let output = self.workload(executable).capture()?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let expected = fs::read_to_string(own(&format!("{}.expected", self.name)))?;
        ensure!(
            printed == expected,
            "{} printed\n{printed}instead of\n{expected}",
            executable.display()
        );
        Ok(String::from_utf8_lossy(&output.stderr).into())
    }

    fn objects_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(self.sources()?.iter().map(|source| object(source, folder)).collect())
    }
}

fn object(source: &Path, folder: &Path) -> PathBuf {
    folder.join(source.with_extension("o").file_name().unwrap_or_default())
}
