//! Installs the tools in each way that docs/install.md gives, outside the checkout, and uses them.

use crate::{cargo, dist, setup, workspace::Workspace};
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use fs_err as fs;
use passlink_corpus::{Run, llvm};
use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};
use toml_edit::{Array, DocumentMut, Item, Table, value};

/// It has a stage, and carries a runtime.
const PLUGIN: &str = "call-count";

#[derive(Args)]
pub struct Options {
    /// The ways to check [default: all]
    ways: Vec<Way>,
    /// A tarball with the plugin call-count, in place of building one
    #[arg(long, value_name = "FILE")]
    tarball: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Way {
    /// cargo install --path
    Path,
    /// cargo install --git, of the last commit
    Git,
    /// A build of what cargo package packs
    Crates,
    /// What cargo xtask dist packs
    Tarball,
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    setup::for_building()?;
    for way in if options.ways.is_empty() { Way::value_variants() } else { &options.ways } {
        println!("== {way:?}");
        let scratch = tempfile::tempdir()?;
        let root = scratch.path().join("it's installed");
        fs::create_dir(&root)?;
        let libraries = match way {
            Way::Path => from_path(workspace, &root).map(|()| ""),
            Way::Git => from_git(workspace, &root).map(|()| ""),
            Way::Crates => from_crates(workspace, &root).map(|()| "bin"),
            Way::Tarball => from_tarball(workspace, options, &root).map(|()| "lib"),
        }?;
        use_tools(&root, libraries)
            .with_context(|| format!("the tools from {way:?} do not work"))?;
    }
    println!("Each of them works");
    Ok(())
}

/// A debug build needs the same files, and most of it is compiled already.
fn install(workspace: &Workspace, root: &Path) -> Command {
    let mut cargo = cargo::verb(workspace, "install");
    cargo.args(["--locked", "--debug", "--features", PLUGIN, "--root"]).arg(root);
    cargo.current_dir(root);
    cargo
}

fn from_path(workspace: &Workspace, root: &Path) -> Result<()> {
    workspace.programs().try_for_each(|tool| {
        let folder = workspace.root.join("tools").join(&tool.name);
        install(workspace, root).arg("--path").arg(folder).run()
    })
}

fn from_git(workspace: &Workspace, root: &Path) -> Result<()> {
    let mut install = install(workspace, root);
    install.arg(format!("--git=file://{}", workspace.root.display()));
    // Lets ccache see that the sources in cargo's new folder are those of the last check.
    install.envs(env::var_os("CARGO_HOME").map(|home| ("CCACHE_BASEDIR", home)));
    install.args(workspace.programs().map(|tool| tool.package.name.as_str())).run()
}

fn from_crates(workspace: &Workspace, root: &Path) -> Result<()> {
    let packages = workspace.packages.iter().filter(|package| package.publish.is_none());
    let mut pack = cargo::verb(workspace, "package");
    pack.args(["--no-verify", "--allow-dirty", "--exclude-lockfile"]);
    pack.args(packages.clone().map(|package| format!("--package={}", package.name))).run()?;

    // A workspace of the unpacked crates, in which they find each other as if in a registry.
    let sources = tempfile::tempdir()?;
    let (mut members, mut patches) = (Array::new(), Table::new());
    for package in packages {
        let folder = package.manifest_path.parent().context("no folder")?;
        let folder = folder.strip_prefix(&workspace.root)?.as_str();
        let file = format!("package/{}-{}.crate", package.name, package.version);
        unpack(&workspace.target.join(file), &sources.path().join(folder))?;
        members.push(folder);
        patches[package.name.as_str()]["path"] = value(folder);
    }
    let mut manifest: DocumentMut = crate::codegen::read(&workspace.root.join("Cargo.toml"))?;
    manifest["workspace"]["members"] = value(members);
    manifest["workspace"]["dependencies"] = Item::None;
    manifest["patch"]["crates-io"] = patches.into();
    fs::write(sources.path().join("Cargo.toml"), manifest.to_string())?;
    fs::copy(workspace.root.join("Cargo.lock"), sources.path().join("Cargo.lock"))?;

    // Apart from the checkout's builds, which cargo would take for the same packages.
    let target = sources.path().join("target");
    let mut build = cargo::command(workspace);
    build.args(["build", "--all-features", "--target-dir"]).arg(target).current_dir(&sources);
    cargo::install(build.env("CCACHE_BASEDIR", sources.path()), &root.join("bin"))
}

fn from_tarball(workspace: &Workspace, options: &Options, root: &Path) -> Result<()> {
    let built = || dist::build(workspace, &[PLUGIN.into()]);
    unpack(&options.tarball.clone().map_or_else(built, Ok)?, root)
}

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let mut tar = Command::new("tar");
    tar.args(["--extract", "--strip-components=1", "--file"]).arg(archive);
    tar.arg("--directory").arg(folder).run()
}

/// `libraries` is the folder of the shared libraries in `root`, or empty if there are none.
fn use_tools(root: &Path, libraries: &str) -> Result<()> {
    let mut script = Command::new("bash");
    script.args(["-c", include_str!("check_install.sh")]).current_dir(root);
    script.env("STOCK", &llvm()?.bin).env("LIBRARIES", libraries);
    let outcome = script.env_remove("PASSLINK_OPTIONS").output()?;
    ensure!(outcome.status.success(), "{}", String::from_utf8_lossy(&outcome.stderr));
    Ok(())
}
