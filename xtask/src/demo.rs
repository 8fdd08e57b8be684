//! Builds Lua with built-in passes, runs it, and shows which functions it called most.

use crate::{cargo, setup, workspace::Workspace};
use anyhow::{Result, ensure};
use fs_err as fs;
use passlink_corpus::{LUA, Run};
use std::process::Command;

pub fn run(workspace: &Workspace) -> Result<()> {
    setup::for_building()?;
    let folder = workspace.target.join("demo");

    println!("== Building passcc and lto with the plugins bye and call-count");
    let mut build = cargo::build_tools(workspace, &["bye", "call-count"]);
    cargo::install(build.args(["--bin=passcc", "--bin=lto"]), &folder)?;

    println!("\n== Compiling Lua with passcc -O2 -flto");
    let passcc = folder.join("passcc");
    let objects = LUA.compile(&passcc, &["-O2", "-flto"], &folder)?;

    println!("\n== Linking {} objects through lto, with -mllvm -wave-goodbye", objects.len());
    let (lua, mut link) = (folder.join("lua"), Command::new(passcc));
    link.args(["-flto", "-mllvm", "-wave-goodbye"]).args(objects).args(["-lm", "-o"]).arg(&lua);
    let waves = String::from_utf8(link.capture()?.stderr)?;
    ensure!(waves.starts_with("Bye: "), "bye did not wave:\n{waves}");
    print_first(5, &waves);

    let (mut script, counts) = (LUA.workload(&lua), folder.join("counts.txt"));
    println!("\n== Running {}", script.line());
    script.env("PASSLINK_CALL_COUNTS", &counts).run()?;

    println!("\n== Its calls, from {}", counts.display());
    print_first(10, &fs::read_to_string(counts)?);
    Ok(())
}

fn print_first(count: usize, text: &str) {
    text.lines().take(count).for_each(|line| println!("{line}"));
    println!("... {} in all", text.lines().count());
}
