//! Lua, SQLite and zstd, with `passcc` as the compiler and no other change.

use crate::harness::{is_thorough, same_bytes, tool, tool_path};
use anyhow::Result;
use passlink_corpus::{LUA, PROGRAMS, Program, Run, SQLITE, ZSTD, stock};
use std::iter;

#[test]
fn lua() -> Result<()> {
    build(&LUA, &["-O1", "-flto=thin"], "luaV_execute")
}

#[test]
fn sqlite() -> Result<()> {
    build(&SQLITE, &["-O0"], "sqlite3VdbeExec")
}

#[test]
fn zstd() -> Result<()> {
    build(&ZSTD, &["-O0", "-DZSTD_NO_INLINE"], "ZSTD_decompress")
}

/// Every plugin is on. The results are those of a plain build, and `function` is in the profile.
fn build(program: &Program, flags: &[&str], function: &str) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let objects = program.compile(&tool_path("passcc")?, flags, scratch.path())?;
    let executable = scratch.path().join(program.name);
    tool("passcc")?.args(flags).args(objects).args(["-lm", "-o"]).arg(&executable).capture()?;
    let profile = program.check(&executable)?;
    assert_eq!(profile.lines().filter(|line| *line == "1\tmain").count(), 1, "{profile}");
    assert!(profile.contains(&format!("\t{function}\n")), "{profile}");
    Ok(())
}

#[test]
fn flattened_and_specialized() -> Result<()> {
    let modes = ["-fno-lto", "-flto", "-flto=thin"];
    let all = PROGRAMS.iter().flat_map(|program| modes.map(|mode| (program, mode)));
    let cases: Vec<_> = if is_thorough() { all.collect() } else { vec![(&LUA, modes[0])] };
    for (program, mode) in cases {
        let scratch = tempfile::tempdir()?;
        let flags = [
            mode,
            "-O2",
            "-g",
            "-mllvm",
            "-passlink-only=flatten,specialize",
            "-mllvm",
            "-flatten-only=*",
        ];
        let objects = program.compile(&tool_path("passcc")?, &flags, scratch.path())?;
        let executable = scratch.path().join(program.name);
        tool("passcxx")?.args(flags).args(objects).arg("-o").arg(&executable).capture()?;
        program.check(&executable)?;
    }
    Ok(())
}

#[test]
fn after_every_transform() -> Result<()> {
    for program in if is_thorough() { &PROGRAMS[..] } else { &[LUA] } {
        let scratch = tempfile::tempdir()?;
        let [module, executable] = ["all.bc", program.name].map(|name| scratch.path().join(name));
        let mut opt = tool("examples/opt")?;
        opt.arg("-passes=internalize<preserve-gv=main>,transform").arg(program.module(&["-g"])?);
        opt.arg("-o").arg(&module).capture()?;
        stock("clang++")?.arg(module).arg("-o").arg(&executable).capture()?;
        program.check(&executable)?;
    }
    Ok(())
}

#[test]
fn with_no_plugin_acting_the_objects_are_clangs() -> Result<()> {
    // The stock objects are cached, and may have been made in another directory.
    for flags in [&["-O2", "-flto"][..], &["-O0", "-g", "-fdebug-compilation-dir=."]] {
        let scratch = tempfile::tempdir()?;
        let idle = [flags, &["-mllvm", "-passlink-only=bye,opcode-count,polly"]].concat();
        let ours = LUA.compile(&tool_path("passcc")?, &idle, scratch.path())?;
        iter::zip(ours, LUA.objects(flags)?)
            .try_for_each(|(ours, stock)| same_bytes(&ours, &stock))?;
    }
    Ok(())
}
