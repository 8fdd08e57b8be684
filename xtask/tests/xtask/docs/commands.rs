//! Runs each page's `sh` blocks in one shell, with the tools under test on `PATH`.

use super::page::{Page, Step};
use crate::fixture::{Fixture, checkout, target};
use anyhow::{Context, Result, bail, ensure};
use fs_err::{self as fs, os::unix::fs::symlink};
use itertools::Itertools;
use passlink_corpus::Run;
use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

#[test]
fn pages_about_the_tools() -> Result<()> {
    follow_each(false, |page| {
        let folder = tempfile::tempdir()?;
        let samples = checkout().join("xtask/tests/xtask/docs/samples/.");
        Command::new("cp").arg("-r").arg(samples).arg(folder.path()).run()?;
        // Stands for the release build, which shell.sh leaves out.
        let release = folder.path().join("target/release");
        fs::create_dir_all(&release)?;
        for entry in fs::read_dir(tools()?)? {
            let entry = entry?;
            if entry.path().is_file() {
                symlink(entry.path(), release.join(entry.file_name()))?;
            }
        }
        follow(page, shell(folder.path())?)
    })
}

#[test]
fn pages_that_make_a_pass() -> Result<()> {
    follow_each(true, |page| {
        let tools = ["tools/cc", "tools/lto", "tools/opt"];
        let others = [
            "passes/bye",
            "passes/call-count",
            "passes/lit.cfg.py",
            "tests/cpp/Hello.cpp",
            "tests/lit/lit.cfg.py",
        ];
        let fixture = Fixture::with(&[&tools[..], &others].concat())?;
        fs::create_dir_all(fixture.root.join("target/debug"))?;
        symlink(env!("CARGO_BIN_EXE_xtask"), fixture.root.join("target/debug/xtask"))?;
        let mut shell = shell(&fixture.root)?;
        // Shares what is compiled already, while the tools land in the fixture's own `target`.
        shell.env("CARGO_BUILD_BUILD_DIR", target().join("xtask"));
        follow(page, shell)
    })
}

fn follow_each(making_a_pass: bool, follow: impl Fn(&Page) -> Result<()>) -> Result<()> {
    let makes_a_pass =
        |step: &Step| matches!(step, Step::Run { script, .. } if script.contains("new-pass"));
    let mut pages = Page::all()?;
    pages.retain(|page| page.steps().iter().any(makes_a_pass) == making_a_pass);
    ensure!(!pages.is_empty(), "there is no such page");
    let failure = |page: &Page| Some(format!("{}: {:#}", page.path.display(), follow(page).err()?));
    let failures = pages.iter().filter_map(failure).join("\n\n");
    ensure!(failures.is_empty(), failures);
    Ok(())
}

fn tools() -> Result<PathBuf> {
    let folder = env::var_os("PASSLINK_TEST_TOOLS");
    Ok(folder.context("run these tests with `cargo xtask test xtask`")?.into())
}

fn shell(folder: &Path) -> Result<Command> {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([tools()?].into_iter().chain(env::split_paths(&inherited)))?;
    let mut bash = Command::new("bash");
    bash.current_dir(folder).stdin(Stdio::null()).env("PATH", path).env_remove("CARGO_TARGET_DIR");
    bash.env("XTASK", env!("CARGO_BIN_EXE_xtask")).env("CHECKOUT", checkout());
    Ok(bash)
}

fn follow(page: &Page, mut shell: Command) -> Result<()> {
    // File N holds the text that step N writes, or what it prints.
    let notes = tempfile::tempdir()?;
    let note = |index: usize| notes.path().join(index.to_string());
    let (steps, mut whole) = (page.steps(), include_str!("shell.sh").to_owned());
    for (index, step) in steps.iter().enumerate() {
        whole += &match step {
            Step::Write { path, text } => {
                fs::write(note(index), text)?;
                format!("install -D \"$NOTES/{index}\" '{path}'\n")
            }
            Step::Run { script, .. } => format!("{{\n{script}}} > \"$NOTES/{index}\" 2>&1\n"),
        };
    }
    shell.args(["-c", &whole]).env("NOTES", notes.path()).env("TMPDIR", notes.path());
    let outcome = shell.output()?;

    let mut last = String::from_utf8_lossy(&outcome.stderr).into_owned();
    for (index, step) in steps.iter().enumerate() {
        let (Step::Run { script, output }, Ok(printed)) = (step, fs::read(note(index))) else {
            continue;
        };
        let printed = String::from_utf8_lossy(&printed);
        last = format!("\n{script}printed\n{printed}");
        let is_absent = |pattern: &&str| !printed.lines().any(|line| matches(line, pattern));
        if let Some(absent) = output.lines().find(is_absent) {
            bail!("{last}without the line `{absent}`");
        }
    }
    ensure!(outcome.status.success(), "{last}and failed");
    Ok(())
}

/// `...` stands for any text.
fn matches(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once("...") else { return line == pattern };
    let Some(line) = line.strip_prefix(start) else { return false };
    (0..=line.len()).any(|skipped| line.get(skipped..).is_some_and(|line| matches(line, rest)))
}
