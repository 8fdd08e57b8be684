//! What writing a pass in Rust costs, and what passlink adds around it.

use super::{Bench, Row};
use crate::cargo;
use anyhow::{Context, Result};
use passlink_corpus::{LUA, Run, SQLITE, llvm, own, stock};
use std::{path::Path, process::Command};

/// Enough for the walks to outweigh reading the module.
const WALKS: usize = 300;

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let folder = bench.workspace.target.join("bench/api");
    let mut build = cargo::verb(bench.workspace, "build");
    build.args(["--release", "--quiet", "--package=passlink-test-opt", "--example=opt"]);
    build.args(["--package=passlink-opt", "--features=bye,call-count"]);
    cargo::install(&mut build, &folder)?;
    let opt = |input: &Path, flags: &[&str]| {
        let mut opt = Command::new(folder.join("examples/opt"));
        opt.arg(input).args(["-disable-output", "-disable-verify", "-passlink-only="]).args(flags);
        opt
    };

    let plugin = bench.scratch.join("walk.so");
    let mut compile = stock("clang++")?;
    compile.args(["-O2", "-DNDEBUG", "-shared", "-fPIC", "-isystem"]).arg(&llvm()?.include);
    compile.arg(own("walk.cpp")).arg("-o").arg(&plugin).capture()?;
    let sqlite = SQLITE.module(&[])?;
    let [rust, cpp] = ["function(walk)", "function(walk-cpp)"].map(|walk| {
        let mut opt = opt(&sqlite, &[&format!("-passes={}", [walk; WALKS].join(","))]);
        opt.arg("-load-pass-plugin").arg(&plugin);
        opt
    });
    let mut rows = vec![Row::new("walk SQLite, Rust against C++", rust, cpp).time(1.5)];

    // These parts are smaller than the noise in a whole run, so the run itself times them.
    for (suffix, flags) in [("", &[][..]), (", -g", &["-g"])] {
        let lua = LUA.module(flags)?;
        let row = |name: &str, flags: &[&str]| {
            let ours = opt(&lua, &[&["-O2"], flags].concat());
            Row::new(format!("{name} in -O2 of Lua{suffix}"), ours, opt(&lua, &["-O2"]))
        };
        let idle = ["-passlink-only=bye", "-time-passes"];
        let module = ["-passlink-only=call-count", "-passlink-report"];
        let functions = [
            "-passlink-only=edit",
            "-passlink-place=edit-ends@VectorizerStart",
            "-passlink-report",
        ];
        rows.extend([
            row("idle pass", &idle).part(time_of_goodbye).time(0.01),
            row("verify a module", &module).part(time_verifying).time(0.03),
            row("verify each function", &functions).part(time_verifying).time(0.03),
        ]);
    }
    Ok(rows)
}

/// From `-time-passes`, whose last column is `SECONDS (PERCENT)`. It covers passlink's own upkeep.
fn time_of_goodbye(log: &str) -> Result<f64> {
    let line =
        log.lines().find(|line| line.ends_with(" goodbye")).context("goodbye did not run")?;
    let before = line.rsplit_once('(').and_then(|(before, _)| before.split_whitespace().last());
    Ok(before.context("no time")?.parse()?)
}

fn time_verifying(log: &str) -> Result<f64> {
    let times =
        log.lines().filter_map(|line| line.strip_suffix(" ms verifying")?.rsplit(' ').next());
    let times = times.map(str::parse).collect::<Result<Vec<f64>, _>>()?;
    Ok(times.into_iter().reduce(|sum, time| sum + time).context("no pass ran")? / 1e3)
}
