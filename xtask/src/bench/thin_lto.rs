//! Cold ThinLTO against stock `ld.lld`.

use super::{Bench, Row, link::Subject};
use anyhow::Result;
use passlink_corpus::{LUA, LUAU, SQLITE};

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let (linker, mut rows) = (bench.tools()?.join("lto"), Vec::new());
    for program in [LUA, SQLITE, LUAU] {
        let objects = program.objects(&["-O2", "-flto=thin"])?;
        let it = Subject { bench, linker: &linker, program };
        let ours = it.against_stock("ThinLTO", it.ours(&objects)?, &objects)?;
        rows.push(ours.time(bench.target(0.95, 0.72)).memory(1.15));
        rows.push(it.against_stock("rust-lld, ThinLTO", it.peer(&objects)?, &objects)?);
    }
    Ok(rows)
}
