//! Which functions a job runs.

use anyhow::Result;
use fs_err as fs;
use passlink_corpus::Run;
use std::process::Command;

/// Runs the job's program and arguments under valgrind, which cannot read all of DWARF 5: the
/// program must have no debug info.
pub fn functions_run(job: &Command) -> Result<Vec<String>> {
    let counts = tempfile::NamedTempFile::new()?;
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=no", "--demangle=no"]);
    valgrind.arg("--cachegrind-out-file=%q{COUNTS}").env("COUNTS", counts.path());
    valgrind.envs(job.get_envs().filter_map(|(name, value)| Some((name, value?))));
    valgrind.current_dir(job.get_current_dir().unwrap_or(".".as_ref()));
    valgrind.arg(job.get_program()).args(job.get_args()).capture()?;
    let counts = fs::read_to_string(counts.path())?;
    Ok(counts.lines().filter_map(|line| line.strip_prefix("fn=")).map(String::from).collect())
}
