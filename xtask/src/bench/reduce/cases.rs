//! The faults that are planted, their inputs, and a script for each.

use anyhow::{Context, Result};
use fs_err as fs;
use passlink_corpus::{LUA, LUAU, Program, Run, SQLITE, llvm, rust_bitcode, stock};
use std::path::{Path, PathBuf};

const UNOPTIMIZED: [&str; 4] = ["-O2", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];
/// Both reducers get this many seconds to tell a hang.
pub const TIMEOUT: &str = "0.2";

/// Inputs are of a size that takes llvm-reduce well under a minute.
#[derive(Clone, Copy)]
pub enum Source {
    Lua(&'static str),
    LuaWithDebugInfo(&'static str),
    /// `hash.c`, with the parts of Lua that it calls.
    LuaProgram,
    /// One function, with those that it calls.
    Sqlite(&'static str),
    WholeSqliteWithDebugInfo,
    Cpp(&'static str),
    Rust,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub name: &'static str,
    pub source: Source,
    /// The options of `tests/passes/src/planted.rs`.
    pub fault: &'static str,
    pub shape: &'static str,
}

const fn case(
    name: &'static str,
    source: Source,
    fault: &'static str,
    shape: &'static str,
) -> Case {
    Case { name, source, fault, shape }
}

pub const CASES: &[Case] = &[
    case("Lua: segfault", Source::Lua("lvm"), "segfault", "shl:sext:sub"),
    case("Lua: panic", Source::Lua("lstrlib"), "panic", "sub:xor:shl"),
    case("Lua: abort", Source::Lua("lcode"), "abort", "or:shl:sdiv"),
    case("Lua: two passes", Source::Lua("ltable"), "stale", "srem:or:xor"),
    case("Lua: debug info", Source::LuaWithDebugInfo("ltable"), "debug", "srem:or:xor"),
    case("SQLite: error", Source::Sqlite("sqlite3AtoF"), "error", "udiv:sub:trunc"),
    case("SQLite: stack overflow", Source::Sqlite("sqlite3FpDecode"), "overflow", "xor:shl:zext"),
    case("C++: invalid IR", Source::Cpp("Lexer"), "invalid", "trunc:add:shl"),
    case("C++: verifier at the end", Source::Cpp("Lexer"), "corrupt", "xor:sext:icmp"),
    case("rustc: panic", Source::Rust, "panic", "mul:add:udiv"),
    case("Lua: hang", Source::Lua("lstring"), "hang", "zext:urem:trunc"),
    case("Lua: miscompile", Source::LuaProgram, "miscompile", "lshr:phi"),
];

pub const LARGE: Case =
    case("SQLite -g: panic", Source::WholeSqliteWithDebugInfo, "panic", "ashr:mul:trunc");

impl Case {
    pub fn is_crash(&self) -> bool {
        !matches!(self.fault, "hang" | "miscompile")
    }

    pub fn opt_arguments(&self) -> [String; 3] {
        let Self { fault, shape, .. } = self;
        ["-O2".into(), format!("-planted-fault={fault}"), format!("-planted-shape={shape}")]
    }

    /// The body of a script that gets the arguments of `$OPT`, the file last.
    pub fn script(&self) -> Result<String> {
        let fails_with = |status: u8, text: &str| {
            format!(
                "printed=$(\"$OPT\" -disable-output \"$@\" 2>&1)\n\
                 case $?$printed in {status}*'{text}'*) ;; *) exit 1 ;; esac\n"
            )
        };
        Ok(match self.fault {
            "segfault" => fails_with(139, ""),
            "overflow" => fails_with(134, "overflowed its stack"),
            "abort" => fails_with(134, ""),
            "corrupt" => fails_with(134, "appending linkage"),
            "invalid" => fails_with(1, "left invalid IR"),
            "error" => fails_with(1, "cannot handle"),
            "hang" => format!("timeout {TIMEOUT} \"$OPT\" -disable-output \"$@\"\n[ $? = 124 ]\n"),
            // The last run, of the pipeline without the fault, screens out undefined behavior.
            "miscompile" => format!(
                "run() {{ timeout {TIMEOUT} '{}' -O0; echo \"status $?\"; }}\n\
                 for file; do :; done\n\
                 right=$(run <\"$file\")\n\
                 [ \"${{right##* }}\" -lt 124 ] || exit\n\
                 [ \"$(\"$OPT\" \"$@\" | run)\" != \"$right\" ] &&\n\
                 [ \"$(\"$OPT\" \"$@\" -planted-shape=none | run)\" = \"$right\" ]\n",
                llvm()?.bin.join("lli").display()
            ),
            _ => fails_with(1, "panicked at"),
        })
    }
}

impl Source {
    /// Bitcode, which both reducers and `opt` read fastest.
    pub fn build(self, file: &Path) -> Result<()> {
        let made = match self {
            Self::Lua(stem) => unit(&LUA, stem, &[])?,
            Self::LuaWithDebugInfo(stem) => unit(&LUA, stem, &["-g"])?,
            Self::Cpp(stem) => unit(&LUAU, stem, &[])?,
            Self::WholeSqliteWithDebugInfo => SQLITE.module(&["-g"])?,
            Self::Rust => rust_bitcode(&["-O", "-Cno-prepopulate-passes"])?,
            Self::Sqlite(function) => {
                let mut extract = stock("llvm-extract")?;
                extract.args(["--recursive", "--func", function]).arg(SQLITE.module(&[])?);
                return extract.arg("-o").arg(file).run();
            }
            Self::LuaProgram => return lua_program(file),
        };
        Ok(fs::copy(made, file).map(drop)?)
    }
}

fn unit(program: &Program, stem: &str, flags: &[&str]) -> Result<PathBuf> {
    let objects = program.objects(&[&UNOPTIMIZED, flags].concat())?;
    let found = objects.into_iter().find(|object| object.file_stem().is_some_and(|it| it == stem));
    found.with_context(|| format!("{} has no {stem}", program.name))
}

fn lua_program(file: &Path) -> Result<()> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/src/bench/reduce/hash.c");
    stock("clang")?
        .args(UNOPTIMIZED)
        .args(LUA.cflags()?)
        .args(["-c", source, "-o"])
        .arg(file)
        .run()?;
    stock("llvm-link")?
        .arg(file)
        .arg("--only-needed")
        .arg(LUA.module(&[])?)
        .arg("-o")
        .arg(file)
        .run()
}
