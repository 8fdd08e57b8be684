//! The JSON file in which LLVM describes a link's backends to a distributor.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

const SIZE_LIMIT: u64 = 256 << 20;

#[derive(Deserialize)]
pub struct JobFile {
    pub common: Common,
    pub jobs: Vec<Job>,
}

#[derive(Deserialize)]
pub struct Common {
    /// The compiler, and the arguments that come before each job's own.
    pub args: Vec<String>,
    #[serde(default)]
    pub inputs: Vec<String>,
}

#[derive(Deserialize)]
pub struct Job {
    pub args: Vec<String>,
    /// The module, its index, and the modules that it imports from.
    pub inputs: Vec<String>,
    /// The object.
    pub outputs: [String; 1],
}

impl JobFile {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path).with_context(|| path.display().to_string())
    }

    fn parse(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        ensure!(file.metadata()?.len() <= SIZE_LIMIT, "it is larger than the limit of 256 MiB");
        let this: Self = serde_json::from_reader(BufReader::new(file.take(SIZE_LIMIT)))?;
        ensure!(!this.common.args.is_empty(), "it names no compiler");
        ensure!(this.jobs.iter().all(|job| !job.inputs.is_empty()), "a job has no input");
        Ok(this)
    }
}
