//! `reduce` against `llvm-reduce -j 2`, on planted faults.
//!
//! One run of llvm-reduce takes as long as a whole row does elsewhere, and the targets are means
//! over the cases. So this group runs each command once, and prints a table of its own.

mod cases;
mod memory;

use super::{Bench, Row, row::against};
use crate::cargo;
use anyhow::{Context, Result};
use cases::{CASES, Case, LARGE, TIMEOUT};
use fs_err as fs;
use passlink_corpus::{Run, stock};
use std::{
    fs::Permissions,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

/// One reduction.
#[derive(Clone, Copy)]
struct Outcome {
    seconds: f64,
    instructions: f64,
}

struct Comparison {
    case: Case,
    alone: Outcome,
    with_script: Outcome,
    theirs: Outcome,
}

/// The tools with the planted faults, and the files of one case.
struct Setup<'a> {
    tools: &'a Path,
    case: Case,
    input: PathBuf,
    script: PathBuf,
    output: PathBuf,
}

pub fn rows(bench: &Bench) -> Result<Vec<Row>> {
    let folder = bench.workspace.target.join("bench/reduce");
    let mut build = cargo::verb(bench.workspace, "build");
    build.args([
        "--release",
        "--quiet",
        "--examples",
        "-ppasslink-test-opt",
        "-ppasslink-test-reduce",
    ]);
    cargo::install(&mut build, &folder)?;
    let tools = &folder.join("examples");
    fs::write(tools.join("passlink.options"), "-passlink-only=planted\n")?;

    let mut comparisons = Vec::new();
    for &case in CASES {
        let setup = Setup::new(tools, case, bench.scratch)?;
        if (bench.wants)(case.name) {
            if comparisons.is_empty() {
                print_cells([
                    "reduce, one run each",
                    "no script, s",
                    "script, s",
                    "theirs, s",
                    "no script, ratio",
                    "script, ratio",
                    "instructions",
                ]);
            }
            comparisons.push(setup.compare().context(case.name)?);
        }
    }
    print_means(&comparisons);
    let large = Setup::new(tools, LARGE, bench.scratch)?;
    if (bench.wants)(LARGE.name) {
        large.compare_with_opt()?;
    }
    Ok(Vec::new())
}

impl<'a> Setup<'a> {
    fn new(tools: &'a Path, case: Case, scratch: &Path) -> Result<Self> {
        let [input, script, output] =
            ["input.bc", "test.sh", "output.ll"].map(|it| scratch.join(it));
        case.source.build(&input)?;
        fs::write(&script, format!("#!/bin/sh\n{}", case.script()?))?;
        fs::set_permissions(&script, Permissions::from_mode(0o755))?;
        Ok(Self { tools, case, input, script, output })
    }

    fn compare(&self) -> Result<Comparison> {
        let alone = self.time(&mut self.without_script())?;
        self.replay_run_line()?;
        let with_script = self.with_script(Command::new(self.tools.join("reduce")))?;
        let theirs = self.with_script(stock("llvm-reduce")?)?;
        print_cells([
            self.case.name,
            &format!("{:.2}", alone.seconds),
            &format!("{:.2}", with_script.seconds),
            &format!("{:.2}", theirs.seconds),
            &against(alone.seconds / theirs.seconds, 3, Some(0.2)),
            &against(with_script.seconds / theirs.seconds, 3, Some(0.5)),
            &format!(
                "{}, {}, {}",
                alone.instructions, with_script.instructions, theirs.instructions
            ),
        ]);
        Ok(Comparison { case: self.case, alone, with_script, theirs })
    }

    fn compare_with_opt(&self) -> Result<()> {
        let (seconds, memory) = memory::watch(&mut self.without_script())?;
        self.replay_run_line()?;
        let mut opt = Command::new(self.tools.join("opt"));
        opt.args(["-O2", "-passlink-only=", "-disable-output"]).arg(&self.input);
        let (opt_seconds, opt_memory) = memory::watch(&mut opt)?;
        println!(
            "{}: {seconds:.1} s and {memory:.0} MiB to {} instructions; one opt -O2: \
             {opt_seconds:.1} s and {opt_memory:.0} MiB; time ratio {}, memory ratio {}",
            self.case.name,
            self.instructions()?,
            against(seconds / opt_seconds, 2, Some(3.0)),
            against(memory / opt_memory, 2, Some(2.0)),
        );
        Ok(())
    }

    fn without_script(&self) -> Command {
        let mut reduce = Command::new(self.tools.join("reduce"));
        reduce.args(["-j", "2", "-o"]).args([&self.output, &self.input]);
        match self.case.fault {
            "hang" => reduce.args(["--timeout", TIMEOUT]),
            fault => reduce.args((fault == "miscompile").then_some("--miscompile")),
        };
        reduce.arg("--").args(self.case.opt_arguments());
        reduce
    }

    fn with_script(&self, mut reducer: Command) -> Result<Outcome> {
        reducer
            .args(["-j", "2", "--test"])
            .args([&self.script, &self.input])
            .arg("-o")
            .arg(&self.output);
        reducer.args(self.case.opt_arguments().map(|argument| format!("--test-arg={argument}")));
        let outcome = self.time(&mut reducer)?;
        self.replay(&self.case.opt_arguments().join(" "))?;
        Ok(outcome)
    }

    fn time(&self, command: &mut Command) -> Result<Outcome> {
        let start = Instant::now();
        self.prepared(command).capture()?;
        Ok(Outcome { seconds: start.elapsed().as_secs_f64(), instructions: self.instructions()? })
    }

    fn prepared<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let command = command.current_dir(self.input.with_file_name(""));
        command.env("OPT", self.tools.join("opt")).env_remove("LD_LIBRARY_PATH")
    }

    fn replay_run_line(&self) -> Result<()> {
        let text = fs::read_to_string(&self.output)?;
        let arguments = text.strip_prefix("; RUN: opt ").and_then(|rest| rest.split_once(" %s\n"));
        self.replay(arguments.context("no RUN line")?.0)
    }

    /// The result must satisfy the script. `arguments` are words for a shell.
    fn replay(&self, arguments: &str) -> Result<()> {
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &format!("\"$0\" {arguments} \"$1\"")])
            .args([&self.script, &self.output]);
        self.prepared(&mut shell).capture().map(drop).context("the result does not replay")
    }

    fn instructions(&self) -> Result<f64> {
        let mut opt = stock("opt")?;
        opt.args(["-passes=print<func-properties>", "-disable-output"]).arg(&self.output);
        let printed = String::from_utf8(opt.capture()?.stderr)?;
        let counts =
            printed.lines().filter_map(|line| line.strip_prefix("TotalInstructionCount: "));
        counts.map(|count| Ok(count.parse::<f64>()?)).sum()
    }
}

fn print_means(all: &[Comparison]) {
    let mean = |only_crashes: bool, target, ratio: fn(&Comparison) -> f64| {
        let chosen = all.iter().filter(|it| it.case.is_crash() || !only_crashes);
        let logarithms: Vec<_> = chosen.map(|it| ratio(it).ln()).collect();
        let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
        if logarithms.is_empty() { String::new() } else { against(mean, 3, Some(target)) }
    };
    if !all.is_empty() {
        let alone = mean(true, 0.05, |it| it.alone.seconds / it.theirs.seconds);
        let with_script = mean(false, 0.5, |it| it.with_script.seconds / it.theirs.seconds);
        let sizes = [
            mean(false, 1.0, |it| it.alone.instructions / it.theirs.instructions),
            mean(false, 1.0, |it| it.with_script.instructions / it.theirs.instructions),
        ];
        print_cells(["geometric mean", "", "", "", &alone, &with_script, &sizes.join(", ")]);
    }
}

fn print_cells([name, alone, script, theirs, ratio, script_ratio, sizes]: [&str; 7]) {
    println!(
        "{name:<26} {alone:<13} {script:<10} {theirs:<10} {ratio:<20} {script_ratio:<20} {sizes}"
    );
}
