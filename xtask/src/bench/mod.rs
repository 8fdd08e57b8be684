//! Compares a release build with what a user would pick instead.

mod api;
mod cc;
mod edit;
mod full_lto;
mod link;
mod linkers;
mod opt;
mod plugins;
mod reduce;
mod row;
mod thin_lto;

pub use row::Row;

use crate::{cargo, setup, workspace::Workspace};
use anyhow::Result;
use clap::{Args, builder::PossibleValuesParser};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

const PLUGINS: [&str; 4] = ["bye", "call-count", "polly", "watermark"];

type Group = fn(&Bench) -> Result<Vec<Row>>;

/// Each group builds what it needs and returns its rows.
const GROUPS: &[(&str, Group)] = &[
    ("opt", opt::rows),           // opt on a tiny and a large module
    ("thin-lto", thin_lto::rows), // cold ThinLTO links
    ("full-lto", full_lto::rows), // partitions and their cache
    ("linkers", linkers::rows),   // lto run and the linker plugin
    ("cc", cc::rows),             // passcc on a tiny and a large file
    ("edit", edit::rows),         // from editing a pass to running it
    ("api", api::rows),           // a pass in Rust, an idle pass, verification
    ("plugins", plugins::rows),   // the cost of call-count and watermark
    ("reduce", reduce::rows),     // planted faults
];

#[derive(Args)]
pub struct Options {
    /// Run one group only
    #[arg(value_parser = PossibleValuesParser::new(GROUPS.iter().map(|(name, _)| name)))]
    group: Option<String>,
    /// Run only the rows with this text in their name
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    rows: String,
    /// Time this unpacked tarball in place of a release build. It must have the plugins bye,
    /// call-count, polly and watermark
    #[arg(long, value_name = "FOLDER")]
    dist: Option<PathBuf>,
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
    dist: Option<&'a Path>,
}

impl Bench<'_> {
    /// The folder of a release build of every tool, or the one that was given.
    pub fn tools(&self) -> Result<PathBuf> {
        if let Some(folder) = self.dist {
            return Ok(std::path::absolute(folder.join("bin"))?);
        }
        let folder = self.workspace.target.join("bench/tools");
        let mut build = cargo::build_tools(self.workspace, &PLUGINS);
        cargo::install(build.args(["--release", "--quiet"]), &folder)?;
        Ok(folder)
    }

    /// The target for the kind of build that is being timed.
    pub fn target(&self, release: f64, dist: f64) -> f64 {
        if self.dist.is_some() { dist } else { release }
    }
}

/// Leaves in only the plugins that do nothing unless asked to.
fn idle(mut command: Command) -> Command {
    command.env("PASSLINK_OPTIONS", "-passlink-only=bye,polly").env_remove("PASSLINK_CACHE_DIR");
    command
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
            let dist = options.dist.as_deref();
            let mut rows = group(&Bench { workspace, scratch: scratch.path(), wants, dist })?;
            rows.retain(|row| wants(&row.name));
            rows.into_iter().try_for_each(Row::measure)?;
        }
    }
    Ok(())
}
