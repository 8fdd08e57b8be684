//! Runs a module as a program.

pub mod jit;
mod sandbox;
mod screen;

use crate::{
    module::Module,
    process::{self, Child, Limits},
};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use std::{
    ffi::OsString,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::ExitStatus,
    time::Duration,
};
use tempfile::TempDir;

/// How to run the input and the candidates that are made of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    arguments: Vec<OsString>,
    /// Each run gets a new folder in this one.
    scratch: OsString,
    limits: Limits,
    /// How many turns of loops a screened run may make.
    steps: u64,
}

/// What a run printed, and how it ended.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Behavior {
    output: u64,
    status: i32,
}

impl Behavior {
    pub fn signal(&self) -> Option<i32> {
        ExitStatus::from_raw(self.status).signal()
    }
}

impl Program {
    pub fn new(arguments: Vec<OsString>, scratch: PathBuf, limits: Limits) -> Self {
        Self { arguments, scratch: scratch.into(), limits, steps: u64::MAX }
    }

    /// Says what the input needed. Many candidates loop forever, and are stopped soon after that.
    pub fn expect(&mut self, steps: u64, time: Duration) {
        self.steps = steps * 2 + 1000;
        self.limits = self.limits.within(time * 10);
    }

    /// Compiles the module as it is, which uses it up, and runs it.
    pub fn plain(&self, module: Module) -> Result<Behavior> {
        Ok(self.run(jit::compile(module)?, 0)?.0)
    }

    /// How the module behaves and how many steps it takes, if that looks well defined.
    pub fn screened(&self, module: Module) -> Result<(Behavior, u64)> {
        let screening = Child::run(|| {
            screen::instrument(module)?;
            let main = jit::compile(module)?;
            let (behavior, steps) = self.run(main, 0)?;
            let status = ExitStatus::from_raw(behavior.status);
            ensure!(behavior.signal().is_none(), "without the pipeline it dies of {status}");
            let is_steady = self.run(main, 1)?.0 == behavior;
            ensure!(is_steady, "its result varies from run to run, or depends on undefined values");
            Ok((behavior, steps))
        });
        screening?.result()
    }

    fn run(&self, main: jit::Main, variant: usize) -> Result<(Behavior, u64)> {
        let folder = TempDir::new_in(&self.scratch)?;
        let ending = Child::run(|| {
            process::redirect(1, &io::stderr())?;
            self.limits.impose()?;
            sandbox::enter(folder.path())?;
            let start = || {
                main.run(&self.arguments, || {
                    process::own_mailbox().post(&Ok::<_, ()>(screen::steps()))
                })
            };
            Err::<u64, _>(screen::vary(variant, self.steps, start))
        })?;
        let mut hasher = DefaultHasher::new();
        let is_cut_short = ending.status.signal().is_some_and(Limits::is_timeout);
        // How much a program prints before it is stopped is chance.
        (!is_cut_short).then_some(&ending.stderr).hash(&mut hasher);
        let behavior = Behavior { output: hasher.finish(), status: ending.status.into_raw() };
        Ok((behavior, ending.reply.unwrap_or(Ok(0)).map_err(anyhow::Error::msg)?))
    }
}
