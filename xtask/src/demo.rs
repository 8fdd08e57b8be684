//! Links Lua with a built-in pass, and runs it.

use crate::{cargo, setup, workspace::Workspace};
use anyhow::{Result, ensure};
use passlink_corpus::{LUA, Run};

pub fn run(workspace: &Workspace) -> Result<()> {
    setup::for_building()?;
    let folder = workspace.target.join("demo");

    println!("== Building lto with the plugin bye");
    cargo::install(cargo::build_tools(workspace, &["bye"]).arg("--bin=lto"), &folder)?;

    println!("\n== Compiling Lua with stock clang -O2 -flto");
    let objects = LUA.objects(&["-O2", "-flto"])?;

    println!("\n== Linking {} objects with lto -mllvm -wave-goodbye", objects.len());
    let lua = folder.join("lua");
    let link =
        LUA.link(&folder.join("lto"), &objects, &lua)?.arg("-Wl,-mllvm,-wave-goodbye").capture()?;
    let stderr = String::from_utf8_lossy(&link.stderr);
    let waves: Vec<&str> = stderr.lines().filter(|line| line.starts_with("Bye: ")).collect();
    ensure!(!waves.is_empty(), "bye did not wave:\n{stderr}");
    waves.iter().take(5).for_each(|wave| println!("{wave}"));
    println!("... {} in all", waves.len());

    let mut script = LUA.workload(&lua);
    println!("\n== Running {}", script.line());
    script.run()
}
