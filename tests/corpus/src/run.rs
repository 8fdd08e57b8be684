//! Runs commands.

use anyhow::{Context, Result, ensure};
use passlink_build::Llvm;
use std::{
    iter,
    process::{Command, Output},
    sync::{Mutex, OnceLock},
    thread,
};

/// The installed LLVM.
pub fn llvm() -> Result<&'static Llvm> {
    static LLVM: OnceLock<Llvm> = OnceLock::new();
    if let Some(llvm) = LLVM.get() {
        return Ok(llvm);
    }
    let found = Llvm::find()?;
    Ok(LLVM.get_or_init(|| found))
}

/// One of the installed LLVM's own programs.
pub fn stock(name: &str) -> Result<Command> {
    Ok(llvm()?.tool(name))
}

/// Ways to run a command and check its exit status.
pub trait Run {
    /// The command as one would type it.
    fn line(&self) -> String;
    /// Runs it on the terminal.
    fn run(&mut self) -> Result<()>;
    /// Runs it quietly. An error holds all that it printed.
    fn capture(&mut self) -> Result<Output>;
    /// Runs one that must exit with an error, not a signal, for its standard error.
    fn refusal(&mut self) -> Result<String>;

    /// Runs it quietly, for its standard output.
    fn read(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.capture()?.stdout).into())
    }
}

impl Run for Command {
    fn line(&self) -> String {
        let quote = |word: &str| match word.split_once('=') {
            // shlex would quote every flag that has a value.
            Some((flag, value)) if flag.starts_with('-') => {
                format!("{}={}", quoted(flag), quoted(value))
            }
            _ => quoted(word),
        };
        let words = iter::once(self.get_program()).chain(self.get_args());
        words.map(|word| quote(&word.to_string_lossy())).collect::<Vec<_>>().join(" ")
    }

    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| format!("cannot run {}", self.line()))?;
        ensure!(status.success(), "{} failed ({status})", self.line());
        Ok(())
    }

    fn capture(&mut self) -> Result<Output> {
        let output = self.output().with_context(|| format!("cannot run {}", self.line()))?;
        ensure!(
            output.status.success(),
            "{} failed ({})\n{}{}",
            self.line(),
            output.status,
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(output)
    }

    fn refusal(&mut self) -> Result<String> {
        let output = self.output().with_context(|| format!("cannot run {}", self.line()))?;
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let refused = output.status.code().is_some_and(|code| code != 0);
        ensure!(refused, "{} should fail, but ended with {}\n{stderr}", self.line(), output.status);
        Ok(stderr)
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or(word.into()).into()
}

/// Runs commands quietly on all cores.
pub fn in_parallel(commands: Vec<Command>) -> Result<()> {
    let queue = Mutex::new(commands.into_iter());
    let work = || {
        iter::from_fn(|| queue.lock().unwrap().next())
            .try_for_each(|mut command| command.capture().map(drop))
    };
    let cores = thread::available_parallelism()?.get();
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().unwrap())
    })
}

/// The linker's own command line from a clang command that links, to run without clang.
pub fn linker_of(clang: &mut Command) -> Result<Command> {
    let jobs = String::from_utf8(clang.arg("-###").capture()?.stderr)?;
    let words = jobs.lines().last().and_then(shlex::split).unwrap_or_default();
    let (program, arguments) = words.split_first().context("clang names no linker")?;
    let mut linker = Command::new(program);
    linker.args(arguments);
    Ok(linker)
}
