//! What writing a pass in Rust costs, and what passlink adds around it.

use super::{Bench, Row};
use crate::cargo;
use anyhow::{Context, Result};
use fs_err as fs;
use passlink_corpus::{LUA, Run, SQLITE, llvm, own, stock};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

/// Enough for the walks to outweigh reading the module.
const WALKS: usize = 300;
const LOOPS: usize = 2000;
/// Those of tests/passes/src/api/transforms.rs, which between them use every operation.
const STEPS: [&str; 12] = [
    "ask", "promote", "expand", "version", "move", "detour", "inline", "simplify", "demote",
    "outline", "passes", "replace",
];

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let folder = bench.workspace.target.join("bench/api");
    let mut build = cargo::verb(bench.workspace, "build");
    build.args(["--release", "--quiet", "--package=passlink-test-opt", "--example=opt"]);
    build.args(["--package=passlink-opt", "--features=bye,call-count,flatten"]);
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

    let [large, small] = [10 * LOOPS, LOOPS].map(|count| many_loops(count, bench.scratch));
    let (large, small) = (large?, small?);
    for pass in STEPS
        .map(|step| format!("transform<only={step}>"))
        .into_iter()
        .chain(["flatten<only=*>".into()])
    {
        let [large, small] =
            [&large, &small].map(|input| opt(input, &[&format!("-passes={pass}")]));
        rows.push(Row::new(format!("{pass}, ten times the function"), large, small).time(15.0));
    }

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

/// One function with that many loops, each with a stack slot, a store and a call.
fn many_loops(count: usize, folder: &Path) -> Result<PathBuf> {
    let slots = (0..count).map(|n| format!("%slot{n} = alloca i64\n"));
    let loops = (0..count).map(|n| {
        format!(
            "br label %before{n}
            before{n}: br label %loop{n}
            loop{n}: %i{n} = phi i64 [0, %before{n}], [%next{n}, %loop{n}]
            %same{n} = or i64 %i{n}, 0
            store i64 %same{n}, ptr %slot{n}
            %at{n} = getelementptr i64, ptr %p, i64 %i{n}
            call void @clear(ptr %at{n})
            %next{n} = add i64 %i{n}, 1
            %more{n} = icmp ult i64 %next{n}, 100
            br i1 %more{n}, label %loop{n}, label %behind{n}
            behind{n}: store i64 %next{n}, ptr %p\n"
        )
    });
    let (body, path): (String, _) =
        (slots.chain(loops).collect(), folder.join(format!("{count}.ll")));
    let clear = "define void @clear(ptr %p) { store i64 0, ptr %p\n ret void }";
    fs::write(&path, format!("{clear}\ndefine internal void @f(ptr %p) {{\n{body} ret void }}"))?;
    Ok(path)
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
