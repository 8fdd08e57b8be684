//! A tarball of the tools, laid out by BOLT.

mod bolt;
mod training;

use crate::{cargo, setup, workspace::Workspace};
use anyhow::Result;
use clap::Args;
use fs_err as fs;
use passlink_corpus::{Run, in_parallel, stock};
use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

#[derive(Args)]
pub struct Options {
    /// The plugins to build in
    #[arg(long, short = 'F', value_delimiter = ',')]
    features: Vec<String>,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    println!("{}", build(workspace, &options.features)?.display());
    Ok(())
}

/// Returns the tarball's path.
pub fn build(workspace: &Workspace, features: &[String]) -> Result<PathBuf> {
    workspace.selected(features)?;
    setup::for_dist()?;
    let name = format!("passlink-{}-{}-linux", env!("CARGO_PKG_VERSION"), env::consts::ARCH);
    let output = workspace.target.with_file_name("dist");
    fs::create_dir_all(&output)?;
    let scratch = tempfile::tempdir_in(&output)?;
    let (built, top) = (scratch.path().join("built"), scratch.path().join(&name));

    let mut build = cargo::build_tools(workspace, features);
    cargo::install(build.arg("--release").env("PASSLINK_KEEP_RELOCATIONS", "1"), &built)?;
    lay_out(&built, &top)?;
    bolt::optimize(&top.join("bin"), &workspace.target.join("profiles"), scratch.path())?;
    for file in ["LICENSE", "README.md"] {
        fs::copy(workspace.root.join(file), top.join(file))?;
    }
    Command::new("cp").arg("-r").arg(workspace.root.join("docs")).arg(&top).run()?;

    // Written aside and then moved, so that a failure leaves an earlier tarball whole.
    let file = format!("{name}.tar.gz");
    let mut tar = Command::new("tar");
    tar.current_dir(scratch.path()).args(["--owner=0", "--group=0", "--sort=name", "-czf"]);
    tar.args([&file, &name]).run()?;
    fs::rename(scratch.path().join(&file), output.join(&file))?;
    Ok(output.join(file))
}

/// Copies what was built into `bin/` and `lib/`, without its debug info.
fn lay_out(built: &Path, top: &Path) -> Result<()> {
    let mut copies = Vec::new();
    for entry in fs::read_dir(built)? {
        let entry = entry?;
        let is_library = entry.path().extension().is_some_and(|extension| extension == "so");
        let folder = top.join(if is_library { "lib" } else { "bin" });
        fs::create_dir_all(&folder)?;
        let mut copy = stock("llvm-objcopy")?;
        // BOLT tells static functions apart by their files.
        copy.args(["--strip-debug", "--keep-file-symbols"]);
        copy.arg(entry.path()).arg(folder.join(entry.file_name()));
        copies.push(copy);
    }
    in_parallel(copies)
}
