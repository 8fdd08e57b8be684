//! Builds the tools with every plugin, and runs the tests against them.

use crate::{cargo, setup, workspace::Workspace};
use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use fs_err as fs;
use passlink_corpus::{llvm, stock};
use std::{
    path::{self, Path, PathBuf},
    process::Command,
};

#[derive(Args)]
pub struct Options {
    /// One part (build, lit, unit, e2e or xtask), then a filter; either may be left out.
    /// A filter is a piece of a test's name or, for lit, a file or folder
    #[arg(value_name = "PART|FILTER", num_args = 0..=2)]
    words: Vec<String>,
    /// Passed on to lit or to Rust's test harness
    #[arg(last = true)]
    rest: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Part {
    Build,
    Lit,
    Unit,
    E2e,
    Xtask,
}

/// One set of packages and features for every part, so that nothing is compiled twice.
const EVERYTHING: [&str; 3] = ["--workspace", "--exclude=xtask", "--all-features"];

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    let (mut parts, filter) = options.selection()?;
    setup::for_testing()?;
    let tools = workspace.target.join("test");
    if parts.iter().any(|part| *part != Part::Unit) {
        build(workspace, &tools)?;
    }
    parts.retain(|&part| part != Part::Build);

    let alone = parts.len() == 1;
    let mut failed = Vec::new();
    for part in parts {
        let mut command = match part {
            Part::Lit => lit(workspace, &tools, filter, alone)?,
            _ => rust_tests(workspace, part, filter),
        };
        command
            .args(&options.rest)
            .env("PASSLINK_TEST_TOOLS", &tools)
            .env_remove("PASSLINK_OPTIONS");
        if !command.status()?.success() {
            failed.push(format!("{part:?}").to_lowercase());
        }
    }
    ensure!(failed.is_empty(), "these parts failed: {}", failed.join(", "));
    Ok(())
}

impl Options {
    fn selection(&self) -> Result<(Vec<Part>, Option<&str>)> {
        let (first, second) = (self.words.first(), self.words.get(1));
        if let Some(part) = first.and_then(|word| Part::from_str(word, false).ok()) {
            return Ok((vec![part], second.map(String::as_str)));
        }
        ensure!(second.is_none(), "the parts are build, lit, unit, e2e and xtask");
        let is_path = first.is_some_and(|word| word.contains('/'));
        let parts = if is_path { &[Part::Lit] } else { Part::value_variants() };
        Ok((parts.into(), first.map(String::as_str)))
    }
}

fn build(workspace: &Workspace, tools: &Path) -> Result<()> {
    let mut build = cargo::verb(workspace, "build");
    cargo::install(build.args(EVERYTHING).args(["--lib", "--bins", "--examples"]), tools)?;
    fs::create_dir_all(tools.join("examples"))?;
    fs::write(tools.join("examples/passlink.options"), "-passlink-only=\n")?;
    eprintln!("The tools under test are in {}", tools.display());
    Ok(())
}

fn lit(workspace: &Workspace, tools: &Path, filter: Option<&str>, alone: bool) -> Result<Command> {
    let mut lit = stock("lit")?;
    lit.args(["--succinct", "--verbose"]);
    let scratch = workspace.target.join("lit");
    for (name, path) in [("tools", tools), ("llvm", &llvm()?.bin), ("scratch", &scratch)] {
        lit.arg(format!("--param={name}={}", path.display()));
    }
    // Beside other parts, a filter may well be meant for those.
    lit.args((filter.is_some() && !alone).then_some("--allow-empty-runs"));
    match filter {
        Some(path) if alone && Path::new(path).exists() => lit.arg(path::absolute(path)?),
        _ => lit.args(filter.map(|text| format!("--filter={text}"))).args(suites(workspace)),
    };
    Ok(lit)
}

fn suites(workspace: &Workspace) -> Vec<PathBuf> {
    vec![workspace.root.join("tests/lit"), workspace.root.join("passes")]
}

fn rust_tests(workspace: &Workspace, part: Part, filter: Option<&str>) -> Command {
    let mut cargo = cargo::verb(workspace, "test");
    match part {
        Part::E2e => cargo.args(EVERYTHING).arg("--test=e2e"),
        Part::Xtask => {
            // In the usual target directory, where its dependencies are built already.
            cargo = cargo::command(workspace);
            cargo.args(["test", "--package=xtask"])
        }
        _ => cargo.args(EVERYTHING).arg("--exclude=passlink-e2e"),
    };
    cargo.args(["--no-fail-fast", "--"]).args(filter);
    cargo
}
