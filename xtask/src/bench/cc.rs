//! `passcc` against stock clang.

use super::{Bench, Row};
use anyhow::Result;
use fs_err as fs;
use passlink_corpus::{LUA, Program, SQLITE, llvm};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

const COUNTING: &[&str] = &["-mllvm", "-passlink-only=call-count"];
const IDLE: &[&str] = &["-mllvm", "-passlink-only="];

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let ours = bench.tools(&["call-count", "watermark"])?.join("passcc");
    let theirs = llvm()?.bin.join("clang");
    let tiny = bench.scratch.join("tiny.c");
    fs::write(&tiny, "int main(int count, char **words) { return count > 1; }\n")?;

    let command = |compiler: &Path, options: &[&str], job: &[String]| {
        let mut command = Command::new(compiler);
        command.current_dir(bench.scratch).args(options).args(job);
        command
    };
    let row = |name, options, job: Vec<String>| {
        Row::new(name, command(&ours, options, &job), command(&theirs, &[], &job))
    };
    Ok(vec![
        row("compile, tiny file", IDLE, job(&LUA, &["-O2", "-c"], [tiny.clone()])?).time(0.6),
        row(
            "compile, tiny file, with call-count",
            COUNTING,
            job(&LUA, &["-O2", "-c"], [tiny.clone()])?,
        ),
        row("compile and link, tiny file", IDLE, job(&LUA, &["-O2", "-fuse-ld=lld"], [tiny])?)
            .time(0.6),
        row(
            "compile, SQLite -O1",
            IDLE,
            job(&SQLITE, &["-O1", "-c"], SQLITE.sources()?.drain(..1))?,
        )
        .time(1.0),
    ])
}

fn job(
    program: &Program,
    flags: &[&str],
    sources: impl IntoIterator<Item = PathBuf>,
) -> Result<Vec<String>> {
    let sources = sources.into_iter().map(|source| source.display().to_string());
    Ok(sources.chain(program.cflags()?).chain(flags.iter().map(|flag| flag.to_string())).collect())
}
