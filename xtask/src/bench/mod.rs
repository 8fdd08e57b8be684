//! Compares a release build with what a user would pick instead.

mod api;
mod cc;
mod edit;
mod full_lto;
mod linkers;
mod lto;
mod opt;
mod plugins;
mod reduce;
mod row;

pub use row::Row;

use crate::{cargo, setup, workspace::Workspace};
use anyhow::Result;
use clap::{Args, builder::PossibleValuesParser};
use std::path::{Path, PathBuf};

type Group = fn(&Bench) -> Result<Vec<Row>>;

/// Each group builds what it needs and returns its rows, which take about two minutes at most.
const GROUPS: &[(&str, Group)] = &[
    ("opt", opt::rows),           // opt on a tiny and a large module
    ("lto", lto::rows),           // links of Lua
    ("full-lto", full_lto::rows), // partitions and their cache, for about twenty minutes
    ("linkers", linkers::rows),   // lto run and the linker plugin
    ("cc", cc::rows),             // passcc on a tiny and a large file
    ("edit", edit::rows),         // from editing a pass to running it
    ("api", api::rows),           // a pass in Rust, an idle pass, verification
    ("plugins", plugins::rows),   // the cost of call-count and watermark
    ("reduce", reduce::rows),     // planted faults, for about five minutes
];

#[derive(Args)]
pub struct Options {
    /// Run one group only
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|(name, _)| name)))]
    group: Option<String>,
    /// Run only the rows with this text in their name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    rows: String,
    /// Time the tools in this folder, such as a tarball's bin/, in place of a release build.
    /// They must have the plugins that the group uses
    #[arg(long, value_name = "FOLDER")]
    tools: Option<PathBuf>,
    /// Build the tools and inputs, and time nothing
    #[arg(long)]
    prepare: bool,
}

/// What a group works with.
pub struct Bench<'a> {
    pub workspace: &'a Workspace,
    /// An empty folder that lasts until the group's rows have run.
    pub scratch: &'a Path,
    /// Whether the row of this name is to be timed.
    pub wants: &'a dyn Fn(&str) -> bool,
    given_tools: Option<&'a Path>,
}

impl Bench<'_> {
    /// The folder of a release build of every tool with these plugins.
    pub fn tools(&self, plugins: &[&str]) -> Result<PathBuf> {
        if let Some(folder) = self.given_tools {
            return Ok(std::path::absolute(folder)?);
        }
        let folder =
            self.workspace.target.join("bench").join(format!("with-{}", plugins.join("+")));
        cargo::install(
            cargo::build_tools(self.workspace, plugins).args(["--release", "--quiet"]),
            &folder,
        )?;
        Ok(folder)
    }
}

pub fn run(workspace: &Workspace, options: &Options) -> Result<()> {
    setup::for_testing()?;
    if !options.prepare {
        row::print_heading();
    }
    for (name, group) in GROUPS {
        if options.group.as_ref().is_none_or(|only| only == name) {
            let scratch = tempfile::tempdir()?;
            let wants = &|name: &str| !options.prepare && name.contains(&options.rows);
            let given_tools = options.tools.as_deref();
            let mut rows =
                group(&Bench { workspace, scratch: scratch.path(), wants, given_tools })?;
            rows.retain(|row| wants(&row.name));
            rows.into_iter().try_for_each(Row::measure)?;
        }
    }
    Ok(())
}
