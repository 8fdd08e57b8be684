//! Sets up, generates, tests and measures passlink. It builds without LLVM.
#![forbid(unsafe_code)]

mod cargo;
mod codegen;
mod demo;
mod setup;
mod test;
mod workspace;

use anyhow::Result;
use clap::Parser;
use std::process::ExitCode;
use workspace::Workspace;

/// Sets up, generates, tests and measures passlink.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Install the Debian packages that passlink needs
    Setup {
        /// Also those that its tests and benchmarks need
        #[arg(long)]
        tests: bool,
    },
    /// Link Lua with a built-in pass, and run it
    Demo,
    /// Build the tools with every plugin, and run the tests
    Test(test::Options),
    /// Write the tools' features and crate references from the crates under passes/
    Codegen {
        /// Write nothing, and fail if a generated file is stale
        #[arg(long)]
        check: bool,
    },
}

fn run(task: Task) -> Result<()> {
    match task {
        Task::Setup { tests: false } => setup::for_building(),
        Task::Setup { tests: true } => setup::for_testing(),
        Task::Demo => demo::run(&Workspace::load()?),
        Task::Test(options) => test::run(&Workspace::load()?, &options),
        Task::Codegen { check: true } => codegen::check(&Workspace::load()?),
        Task::Codegen { check: false } => codegen::write(),
    }
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
