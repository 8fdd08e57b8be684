//! Builds the tools with many sets of plugins, and runs each: `cargo check` cannot see that a
//! crate's submission was not linked.

mod cells;
mod inspect;
mod tools;

use crate::{cargo, codegen, setup, workspace::Workspace};
use anyhow::{Context, Result, bail, ensure};
use cells::{Cell, QUICKEST_TOOL};
use clap::Args;
use inspect::Inspection;
use itertools::Itertools;
use std::path::{Path, PathBuf};
use tools::{TOOLS, Tool};

#[derive(Args)]
pub struct Options {
    /// Check every tool with each set of up to N plugins
    #[arg(long, value_name = "N", group = "sets")]
    depth: Option<usize>,
    /// Check every tool with every set of plugins
    #[arg(long, group = "sets")]
    full: bool,
    /// Check this one set of plugins, which may be empty
    #[arg(long, value_name = "A,B", group = "sets")]
    features: Option<String>,
    /// Check that set in a release build
    #[arg(long, requires = "features")]
    release: bool,
    /// Check that set in one tool, named by its folder
    #[arg(long, requires = "features")]
    tool: Option<String>,
}

impl Options {
    fn cells(&self, workspace: &Workspace) -> Vec<Cell> {
        let Some(features) = &self.features else {
            let plugins = workspace.passes.iter().map(|pass| pass.name.clone()).collect_vec();
            return cells::plan(&plugins, if self.full { Some(usize::MAX) } else { self.depth });
        };
        let features = features.split_terminator(',').map(String::from).collect();
        vec![Cell { features, tool: self.tool.clone(), release: self.release }]
    }
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    codegen::check(workspace)?;
    setup::for_building()?;
    let inputs = tempfile::tempdir()?;
    inspect::prepare(inputs.path())?;

    println!("{:<8}{:<9}{:<10}plugins", "result", "profile", "tool");
    let mut failures = Vec::new();
    for cell in options.cells(workspace) {
        failures.extend(check(workspace, &cell, inputs.path())?);
    }
    if failures.is_empty() {
        return Ok(());
    }
    for (command, error) in &failures {
        eprintln!("\n{command}:\n{error:#}");
    }
    let commands = failures.iter().map(|(command, _)| command).join("\n  ");
    bail!("the matrix failed. To repeat each failing cell:\n  {commands}")
}

/// Prints a row for each tool of a cell. Returns each failure with the command that repeats it.
fn check(
    workspace: &Workspace,
    cell: &Cell,
    inputs: &Path,
) -> Result<Vec<(String, anyhow::Error)>> {
    let (selected, tools) = (&workspace.selected(&cell.features)?, tools(workspace, cell)?);
    let built = build(workspace, cell);
    let mut failures = Vec::new();
    for tool in tools {
        let file = built.iter().flatten().find(|file| file.ends_with(tool.file));
        let outcome = file
            .context("it did not build; cargo's errors are above")
            .and_then(|file| Inspection { workspace, selected, tool, file, inputs }.run());
        println!(
            "{:<8}{:<9}{:<10}{}",
            if outcome.is_ok() { "ok" } else { "FAILED" },
            if cell.release { "release" } else { "dev" },
            tool.name,
            if cell.features.is_empty() { "(none)".into() } else { cell.features.join(",") }
        );
        failures.extend(outcome.err().map(|error| (cell.command(tool.name), error)));
    }
    built.iter().flatten().try_for_each(|file| cargo::discard(file))?;
    Ok(failures)
}

fn tools(workspace: &Workspace, cell: &Cell) -> Result<Vec<&'static Tool>> {
    let names = workspace.tools.iter().map(|tool| &tool.name);
    let names =
        names.filter(|name| cell.tool.as_ref().is_none_or(|only| only == *name)).collect_vec();
    ensure!(!names.is_empty(), "there is no tools/{}", cell.tool.as_deref().unwrap_or_default());
    let entry = |name: &String| {
        let tool = TOOLS.iter().find(|tool| tool.name == name);
        tool.with_context(|| format!("tools/{name} has no entry in xtask/src/matrix/tools.rs"))
    };
    names.into_iter().map(entry).collect()
}

fn build(workspace: &Workspace, cell: &Cell) -> Result<Vec<PathBuf>> {
    let mut build = cargo::build_tools(workspace, &cell.features);
    build.arg("--quiet").args(cell.release.then_some("--release"));
    // Other tools may run the ones beside them.
    if cell.tool.as_deref() == Some(QUICKEST_TOOL) {
        build.args(["--bin", QUICKEST_TOOL]);
    }
    cargo::artifacts(&mut build)
}
