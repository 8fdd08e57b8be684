//! A link from the cache is a cold link, whatever single thing has changed.

use super::{
    build::{Build, Linker, Way, cuts, each_in_parallel},
    flags::{OF_LLD, X86_64},
    is_thorough,
};
use crate::harness::same_bytes;
use anyhow::{Context, Result, ensure};
use passlink_corpus::Run;
use std::{fs, path::Path};

const WAY: Way = Way::Ours("-passlink-partition-size=80");

/// A link that fails must fail from the cache too.
fn check(build: &Build, linker: Linker, flags: &str, cache: &Path) -> Result<()> {
    let (mut cold, wanted) = build.command(linker, WAY, flags)?;
    let (mut warm, found) = build.command(linker, WAY, flags)?;
    let statuses =
        [cold.output()?, warm.env("PASSLINK_CACHE_DIR", cache).output()?].map(|it| it.status);
    ensure!(statuses[0] == statuses[1], "{} ends with {statuses:?}", warm.line());
    if statuses[0].success() {
        same_bytes(&found, &wanted).with_context(|| warm.line())
    } else {
        Ok(())
    }
}

/// One cache sees all the links, so each differs from many before it in one way.
fn check_all(mode: &str) -> Result<()> {
    let base = cuts(&format!("{mode} -fPIC -ffast-math -g"))?;
    let cache = base.folder().join("cache");
    for linker in super::build::LINKERS {
        base.command(linker, WAY, "")?.0.env("PASSLINK_CACHE_DIR", &cache).capture()?;
    }
    let entries = fs::read_dir(&cache)?.count();
    check(&base, Linker::Lld, "", &cache)?;
    ensure!(entries > 1 && fs::read_dir(&cache)?.count() == entries, "the same link misses");

    each_in_parallel(OF_LLD, |flags| check(&base, Linker::Lld, flags, &cache))?;
    // The short run deals the flags out to the two modes.
    let is_dealt = |(turn, _): &(usize, _)| is_thorough() || (turn % 2 == 0) == (mode == "-flto");
    let rows: Vec<_> = X86_64.iter().enumerate().filter(is_dealt).collect();
    each_in_parallel(&rows, |&(turn, &(flags, linkers, _))| {
        let one = [linkers[turn % linkers.len()]];
        let linkers = if is_thorough() { linkers } else { &one };
        linkers.iter().try_for_each(|&linker| check(&base, linker, flags, &cache))?;
        let is_refused = mode == "-flto=thin" && flags.contains("-fvirtual-function-elimination");
        if is_refused || (!is_thorough() && turn % 8 > 1) {
            return Ok(());
        }
        let compiled = cuts(&format!("{mode} -fPIC -ffast-math -g {flags}"))?;
        linkers.iter().try_for_each(|&linker| check(&compiled, linker, "", &cache))
    })
}

#[test]
fn full() -> Result<()> {
    check_all("-flto")
}

#[test]
fn thin() -> Result<()> {
    check_all("-flto=thin")
}
