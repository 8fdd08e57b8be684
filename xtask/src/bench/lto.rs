//! `lto` against stock `ld.lld`, without the clang that would start either.

use super::{Bench, Row};
use anyhow::Result;
use passlink_corpus::{LUA, linker_of, llvm};
use std::path::Path;

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let (ours, theirs) = (bench.tools(&["bye", "polly"])?.join("lto"), llvm()?.bin.join("ld.lld"));
    let row = |name: &str, mode: &str| -> Result<Row> {
        let objects = LUA.objects(&["-O2", mode])?;
        let link = |linker: &Path| {
            linker_of(&mut LUA.link(linker, &objects, &bench.scratch.join("lua"))?)
        };
        Ok(Row::new(name, link(&ours)?, link(&theirs)?).time(1.0).memory(1.15))
    };
    Ok(vec![row("full LTO, Lua", "-flto")?, row("ThinLTO, Lua", "-flto=thin")?])
}
