//! The links that are not one run of `lto`: other linkers, and distributed ThinLTO.

use super::build::{Build, OBJECTS};
use crate::harness::tool_path;
use anyhow::Result;
use passlink_corpus::Run;
use std::process::Command;

/// Links the program from an object, an archive and a shared library.
pub fn link_with(linker: &str, build: &Build) -> Result<()> {
    let [main, work, archived] = OBJECTS;
    build.inside(Command::new("ar")).args(["rc", "libwork.a", work]).capture()?;
    let steps: [&[&str]; 2] = [
        &["-shared", archived, "-o", "libshared.so"],
        &[main, "-L.", "-lwork", "-lshared", "-Wl,-rpath,$ORIGIN", "-o", "program"],
    ];
    steps.into_iter().try_for_each(|step| {
        let mut link = build.driver()?;
        link.arg(format!("-fuse-ld={linker}")).args(build.link_options()).args(step);
        link.capture().map(drop)
    })
}

/// As Bazel does: a thin link, a compile for each module, and a native link.
pub fn link_by_index(build: &Build) -> Result<()> {
    let mut thin_link = build.driver()?;
    thin_link.args(["-flto=thin", "-Wl,--thinlto-index-only"]).args(build.link_options());
    thin_link.args(OBJECTS).capture()?;
    let mut native_link = build.driver()?;
    for object in OBJECTS {
        let native = format!("native-{object}");
        let mut backend = build.driver()?;
        backend.arg(format!("-fthinlto-index={object}.thinlto.bc")).args(build.link_options());
        backend.args(["-fPIC", "-c", "-x", "ir", object, "-o", &native]).capture()?;
        native_link.arg(native);
    }
    native_link.args(["-o", "program"]).capture().map(drop)
}

pub fn link_by_distributor(build: &Build) -> Result<()> {
    let distributor = format!("-fthinlto-distributor={}", tool_path("lto")?.display());
    build.link(&["-flto=thin", &distributor, "-Xthinlto-distributor=distribute"])
}
