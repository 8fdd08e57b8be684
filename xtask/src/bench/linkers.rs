//! `lto run` against llvm-lto2, and the linker plugin against LLVMgold.

use super::{Bench, Row, idle, opt::TINY};
use anyhow::Result;
use fs_err as fs;
use passlink_corpus::{LUA, Program, Run, SQLITE, linker_of, llvm, stock};
use std::{path::Path, process::Command};

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let tools = bench.tools()?;
    let library = tools.join(if bench.dist.is_some() { "../lib" } else { "." });
    let plugins = [library.join("libpasslink_gold.so"), llvm()?.lib.join("LLVMgold.so")];
    let row = |name: &str, program: &Program, mode: &str| -> Result<Row> {
        let objects = program.objects(&["-O2", mode])?;
        let [ours, theirs] = plugins.each_ref().map(|plugin| {
            let mut clang = stock("clang")?;
            clang.args(["-fuse-ld=gold", "-Wl,-plugin", "-Xlinker"]).arg(plugin).args(&objects);
            linker_of(clang.args(["-lm", "-o"]).arg(bench.scratch.join(program.name)))
        });
        Ok(Row::new(format!("linker plugin, {name}"), idle(ours?), theirs?).time(1.0))
    };
    Ok(vec![
        tiny_run(&tools.join("lto"), bench.scratch)?,
        row("full LTO, Lua", &LUA, "-flto")?,
        row("ThinLTO, Lua", &LUA, "-flto=thin")?,
        row("full LTO, SQLite", &SQLITE, "-flto")?,
        row("ThinLTO, SQLite", &SQLITE, "-flto=thin")?,
    ])
}

fn tiny_run(lto: &Path, scratch: &Path) -> Result<Row> {
    fs::write(scratch.join("tiny.ll"), TINY)?;
    let mut clang = stock("clang")?;
    clang.args(["-flto", "-c", "tiny.ll"]).current_dir(scratch).capture()?;
    let [ours, theirs] = [Command::new(lto), stock("llvm-lto2")?].map(|mut lto| {
        lto.args(["run", "tiny.o", "-r=tiny.o,twice,px", "-o", "tiny"]).current_dir(scratch);
        lto
    });
    Ok(Row::new("lto run, tiny module", idle(ours), theirs).time(0.55))
}
