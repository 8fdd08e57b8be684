//! What every tool does with input, outputs and options that are wrong or odd.

mod faults;
mod fuzz;
mod odd_names;

use crate::harness::tool_path;
use anyhow::{Result, ensure};
use passlink_corpus::{Run, llvm};
use std::{
    fs,
    process::{Command, Output},
};
use tempfile::TempDir;

/// A folder that holds `main.c` and its bitcode, `good.o`. It is also the jobs' `TMPDIR`.
struct Scratch(TempDir);

impl Scratch {
    fn new() -> Result<Self> {
        let scratch = Self(tempfile::tempdir()?);
        let source =
            "const char pad[9000] = {1}; int main(int n, char *v[static 9]) { return pad[n]; }";
        fs::write(scratch.0.path().join("main.c"), source)?;
        scratch.shell("$STOCK/clang -O1 -fPIC -flto -c main.c -o good.o")?.capture()?;
        Ok(scratch)
    }

    /// Runs a script there. `$OURS` is the folder of the tools under test, and `$STOCK` LLVM's.
    fn shell(&self, script: &str) -> Result<Command> {
        let mut bash = Command::new("bash");
        bash.args(["-euc", &format!("IFS=\n{script}")]).current_dir(&self.0);
        bash.env("TMPDIR", self.0.path()).env("LC_ALL", "C");
        bash.env("OURS", tool_path(".")?).env("STOCK", &llvm()?.bin);
        Ok(bash)
    }
}

/// The standard error of a job that ended by its own choice, with no backtrace.
fn orderly(output: &Output) -> Result<String> {
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    let crashed = ["Stack dump", "PLEASE submit", "panicked"].iter().any(|it| stderr.contains(it));
    let exited = output.status.code().is_some_and(|code| code < 100);
    ensure!(exited && !crashed, "{}\n{stderr}", output.status);
    Ok(stderr)
}
