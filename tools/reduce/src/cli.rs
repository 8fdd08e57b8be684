//! The command line, which includes llvm-reduce's.

use crate::{
    engine::Settings,
    reductions::{self, ROUND},
};
use anyhow::{Result, ensure};
use clap::{CommandFactory, Parser, ValueEnum, ValueHint};
use clap_complete::Shell;
use passlink::internal::{AnyOption, OPTIONS};
use std::{
    collections::BTreeSet, ffi::OsString, num::NonZero, path::PathBuf, thread, time::Duration,
};

pub const NO_MIR: &str = "reduce takes LLVM IR only, and llvm-reduce reduces MIR";

const USAGE: &str = "\
reduce IN [-o OUT] -- OPT_ARGS...               a crash, an error, invalid IR or a hang
       reduce --miscompile IN [-o OUT] -- OPT_ARGS...  a wrong result
       reduce DIR [-o OUT]                             what a failed compile or link has left
       reduce --test=SCRIPT IN [-o OUT]                whatever a script finds interesting";

/// Reduces a failure of LLVM or of a plugin to a minimal test.
#[derive(Parser)]
#[command(name = "reduce", override_usage = USAGE, after_help = plugin_options(), args_override_self = true)]
pub struct Arguments {
    /// LLVM IR as text or bitcode, or a reproducer's directory
    #[arg(value_name = "IN", value_hint = ValueHint::AnyPath)]
    #[arg(required_unless_present_any = ["version", "print_delta_passes", "completions", "list_plugins"])]
    pub input: Option<PathBuf>,
    /// The arguments of `opt` that fail, without the input
    #[arg(last = true, value_name = "OPT_ARGS", conflicts_with = "test")]
    pub opt_arguments: Vec<OsString>,
    /// Text for a name in .ll, bitcode for .bc, and - for standard output [default: reduced.ll, or
    /// reduced.bc for bitcode with --test]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::FilePath)]
    pub output: Option<PathBuf>,
    /// Replace the input with the result
    #[arg(long)]
    pub in_place: bool,
    /// Write bitcode whatever the output's name
    #[arg(long)]
    pub output_bitcode: bool,
    /// How many candidates to try at once [default: all cores, or 1 with --test]
    #[arg(short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// A run that takes longer hangs [default: 300, or none with --test]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// How much more memory a run may take [default: half of the machine's, or any with --test]
    #[arg(long, value_name = "MIB")]
    pub memory_limit: Option<NonZero<u32>>,

    /// Show what the script prints, or else what `opt` prints on the input
    #[arg(long)]
    pub verbose: bool,

    /// Run the program with and without the pipeline, and reduce while the two differ
    #[arg(long, conflicts_with = "test", help_heading = "Wrong results")]
    pub miscompile: bool,
    /// An argument for the program
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "miscompile")]
    #[arg(help_heading = "Wrong results")]
    pub program_arg: Vec<OsString>,

    /// A program that gets a candidate as its last argument, and exits with 0 if it is interesting
    #[arg(long, value_name = "SCRIPT", value_hint = ValueHint::ExecutablePath, help_heading = "Scripts")]
    pub test: Option<PathBuf>,
    /// An argument for the script
    #[arg(
        long,
        value_name = "ARG",
        allow_hyphen_values = true,
        requires = "test",
        help_heading = "Scripts"
    )]
    pub test_arg: Vec<OsString>,
    /// Give the script bitcode even if the input is text
    #[arg(long, help_heading = "Scripts")]
    pub write_tmp_files_as_bitcode: bool,
    /// Let the LLVM tools in the script symbolize their stack traces, which is slow
    #[arg(long, help_heading = "Scripts")]
    pub preserve_debug_environment: bool,

    #[command(flatten, next_help_heading = "Reductions")]
    choice: Choice,
    #[command(flatten)]
    pub options: reductions::Options,
    /// List the reductions
    #[arg(long)]
    pub print_delta_passes: bool,

    #[command(flatten)]
    _idle: Idle,
    #[arg(short = 'x', hide = true)]
    language: Option<Language>,

    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", help_heading = None)]
    pub completions: Option<Shell>,
    /// List the plugins that are linked in
    #[arg(long, help_heading = None)]
    list_plugins: bool,
    /// Print the versions of passlink and LLVM, and the plugins
    #[arg(short = 'v', long, help_heading = None)]
    pub version: bool,
}

#[derive(clap::Args)]
struct Choice {
    /// Run only these reductions, in this order
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = reductions::names())]
    #[arg(hide_possible_values = true)]
    delta_passes: Vec<String>,
    /// Leave out these reductions
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = reductions::names())]
    #[arg(hide_possible_values = true)]
    skip_delta_passes: Vec<String>,
    /// Stop after this many rounds [default: when a round gains nothing]
    #[arg(long, value_name = "N")]
    max_pass_iterations: Option<usize>,
}

/// Options of llvm-reduce that tune what is done differently here, or concern MIR.
#[derive(clap::Args)]
struct Idle {
    #[arg(long, hide = true)]
    abort_on_invalid_reduction: bool,
    #[arg(long, hide = true)]
    aggressive_named_md_reduction: bool,
    #[arg(long, hide = true)]
    color: bool,
    #[arg(long, hide = true)]
    mtriple: Option<String>,
    #[arg(long, hide = true)]
    print_invalid_reduction_machine_verifier_errors: bool,
    #[arg(long, hide = true)]
    skip_verify_interesting_after_counting_chunks: bool,
    #[arg(long, hide = true)]
    starting_granularity_level: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Ir,
    Mir,
}

impl Arguments {
    /// As in LLVM's tools, a long option may have one dash, and a flag may be given `=0` or `=1`.
    pub fn read(words: &[OsString]) -> Self {
        let mut command = Self::command();
        command.build();
        let (mut words, mut normal) = (words.iter().cloned(), Vec::new());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy().into_owned();
            let (name, value) = text.split_once('=').map_or((&*text, None), |(a, b)| (a, Some(b)));
            let long = name.strip_prefix("--").or(name.strip_prefix('-'));
            let Some(option) =
                command.get_arguments().find(|it| long.is_some() && it.get_long() == long)
            else {
                normal.push(word);
                normal.extend(words.by_ref().take(if text == "--" { usize::MAX } else { 0 }));
                continue;
            };
            let mut dashed = OsString::from(if name.starts_with("--") { "" } else { "-" });
            match (option.get_action().takes_values(), value) {
                (false, Some("0" | "false")) => continue,
                (false, Some("1" | "true")) => dashed.push(name),
                _ => dashed.push(word),
            }
            normal.push(dashed);
            normal.extend(
                words.by_ref().take((option.get_action().takes_values() && value.is_none()).into()),
            );
        }
        Self::parse_from(normal)
    }

    pub fn refuse_mir(&self) -> Result<()> {
        let extension = self.input.as_ref().and_then(|input| input.extension());
        let guess = extension.is_some_and(|it| it == "mir").then_some(Language::Mir);
        ensure!(self.language.or(guess) != Some(Language::Mir), "the input is MIR; {NO_MIR}");
        Ok(())
    }

    pub fn settings(&self) -> Settings {
        let Choice { delta_passes: only, skip_delta_passes: skipped, .. } = &self.choice;
        let named = |name: &String| ROUND.iter().find(|reduction| reduction.name == name);
        let mut reductions: Vec<_> = match only.is_empty() {
            true => ROUND.iter().collect(),
            false => only.iter().filter_map(named).collect(),
        };
        reductions.retain(|reduction| !skipped.iter().any(|name| name == reduction.name));
        // Scripts for llvm-reduce often write to files with fixed names.
        let cores = thread::available_parallelism().ok().filter(|_| self.test.is_none());
        Settings {
            reductions,
            rounds: self.choice.max_pass_iterations.unwrap_or(usize::MAX),
            jobs: self.jobs.or(cores).map_or(1, NonZero::get),
        }
    }
}

fn plugin_options() -> String {
    let describe =
        |option: &&dyn AnyOption| format!("\n  -{:<24} {}", option.name(), option.help());
    let lines: BTreeSet<_> = OPTIONS.iter().map(describe).collect();
    lines.into_iter().fold("Among OPT_ARGS, besides opt's own:".into(), |all, line| all + &line)
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!((0.001..=1e9).contains(&seconds), "it must be at least 0.001, and at most 1e9");
    Ok(Duration::from_secs_f64(seconds))
}
