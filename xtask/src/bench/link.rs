//! Links of one program by ours, stock `ld.lld` and `rust-lld`, without the clang that starts each.

use super::{Bench, Row, idle};
use anyhow::Result;
use passlink_corpus::{Program, Run, linker_of, llvm};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

pub struct Subject<'a> {
    pub bench: &'a Bench<'a>,
    pub linker: &'a Path,
    pub program: Program,
}

impl Subject<'_> {
    fn link(&self, linker: &Path, objects: &[PathBuf]) -> Result<Command> {
        linker_of(&mut self.program.link(linker, objects, &self.bench.scratch.join("program"))?)
    }

    pub fn ours(&self, objects: &[PathBuf]) -> Result<Command> {
        self.link(self.linker, objects).map(idle)
    }

    /// The Rust toolchain's lld, which is built with PGO, on all cores.
    pub fn peer(&self, objects: &[PathBuf]) -> Result<Command> {
        let libraries = Command::new("rustc").args(["--print", "target-libdir"]).read()?;
        let mut link = Command::new(Path::new(libraries.trim_end()).join("../bin/rust-lld"));
        link.args(["-flavor", "gnu"]).args(self.link(self.linker, objects)?.get_args());
        link.arg(format!("--lto-partitions={}", std::thread::available_parallelism()?));
        Ok(link)
    }

    pub fn against_stock(&self, name: &str, link: Command, objects: &[PathBuf]) -> Result<Row> {
        let stock = self.link(&llvm()?.bin.join("ld.lld"), objects)?;
        Ok(Row::new(format!("{}: {name}", self.program.name), link, stock))
    }
}
