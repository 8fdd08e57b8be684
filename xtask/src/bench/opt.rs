//! `opt` against stock `opt`.

use super::{Bench, Row, idle};
use anyhow::Result;
use fs_err as fs;
use passlink_corpus::{SQLITE, stock};
use std::{path::Path, process::Command};

pub const TINY: &str = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n";

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let ours = bench.tools()?.join("opt");
    let row = |name: &str, input: &Path| -> Result<Row> {
        let [ours, theirs] = [idle(Command::new(&ours)), stock("opt")?].map(|mut opt| {
            opt.arg("-O2").arg(input).arg("-o").arg(bench.scratch.join("out.bc"));
            opt
        });
        Ok(Row::new(name, ours, theirs))
    };
    let tiny = bench.scratch.join("tiny.ll");
    fs::write(&tiny, TINY)?;
    Ok(vec![
        row("opt -O2, tiny file", &tiny)?.time(bench.target(0.40, 0.33)),
        row("opt -O2, SQLite", &SQLITE.module(&[])?)?.time(bench.target(0.95, 0.72)).memory(1.15),
    ])
}
