//! Reduces a failure of LLVM or of a plugin to a minimal test.
//!
//! An [`oracle`] says whether a module still fails, and finds where to start. The [`driver`] hands
//! that case to workers, in which the [`engine`] tries the [`reductions`] in forked children.

mod cli;
mod driver;
mod edits;
mod engine;
mod failure;
mod input;
mod locate;
mod metadata;
mod module;
mod opt;
mod opt_arguments;
mod oracle;
mod output;
mod pipeline;
mod plan;
mod process;
mod program;
mod progress;
mod reductions;
mod search;

use anyhow::{Context, Result, ensure};
use clap::CommandFactory;
use cli::Arguments;
use driver::Driver;
use input::Input;
use libmimalloc_sys as _;
use module::Module;
use opt_arguments::OptArguments;
use oracle::{Case, Crash, Miscompile, NotInteresting, Oracle, Script};
use output::Output;
use passlink_selection as _;
use process::{Child, Interrupted, Limits, Supervisor};
use program::Program;
use progress::Progress;
use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

pub fn main() -> ExitCode {
    let words: Vec<_> = env::args_os().collect();
    passlink_host::start(&words);
    failure::watch_plugins();
    let arguments = Arguments::read(&passlink_host::expand_response_files(&words));
    let progress = Progress::new();
    let outcome = match answer(&arguments) {
        Some(text) => io::stdout().write_all(&text).context("cannot write to standard output"),
        None => reduce(&arguments, &progress),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    if let Some(Interrupted(signal)) = error.downcast_ref() {
        return ExitCode::from(128 + *signal as u8);
    }
    progress.say(format_args!("error: {}", format!("{error:#}").trim_end()));
    // As llvm-reduce does.
    ExitCode::from(if error.is::<NotInteresting>() { 2 } else { 1 })
}

/// What an option that only asks for something prints.
fn answer(arguments: &Arguments) -> Option<Vec<u8>> {
    if let Some(shell) = arguments.completions {
        let mut script = Vec::new();
        clap_complete::generate(shell, &mut Arguments::command(), "reduce", &mut script);
        return Some(script);
    }
    let version = arguments.version.then(passlink_host::version);
    let text = version.or(arguments.print_delta_passes.then(|| reductions::names().join("\n")));
    text.map(|text| (text + "\n").into())
}

fn reduce(arguments: &Arguments, progress: &Progress) -> Result<()> {
    arguments.refuse_mir()?;
    let given = arguments.input.as_deref().context("no input")?;
    let (module, mut opt_arguments) = match given.is_dir() && arguments.test.is_none() {
        true => input::reproducer(given)?,
        false => (given.into(), Vec::new()),
    };
    opt_arguments.extend_from_slice(&arguments.opt_arguments);
    ensure!(
        arguments.test.is_some() || !opt_arguments.is_empty(),
        "say what fails on {}: give the arguments of opt after --, or a script with --test",
        module.display()
    );
    // Before signals are blocked, since it may wait for a pipe.
    let bytes = input::read_module(&module)?;

    let is_bitcode = input::is_bitcode(&bytes);
    let output = choose_output(arguments, &module, is_bitcode)?;
    let supervisor = Supervisor::start()?;
    let input = Input::new(&module, bytes, supervisor.scratch())?;
    let version = output.version();
    let outcome = check_ir_passes(arguments)
        .and_then(|()| start(arguments, &input, &opt_arguments, supervisor.scratch(), progress))
        .and_then(|(oracle, case)| {
            let (settings, options) = (arguments.settings(), arguments.options.clone());
            let (oracle, output, supervisor) = (&*oracle, &output, &supervisor);
            Driver { oracle, settings, options, output, progress, supervisor }.reduce(case)
        });
    drop(supervisor);
    if outcome.as_ref().is_err_and(|error| error.is::<Interrupted>()) {
        progress.say(match output.version() == version {
            true => "interrupted before there was a result".into(),
            false => format!("interrupted; the best result so far is in {}", output.name.display()),
        });
    }
    outcome
}

fn choose_output(arguments: &Arguments, input: &Path, input_is_bitcode: bool) -> Result<Output> {
    // Without a script, text is the default because it holds the RUN line.
    let is_like_input = arguments.test.is_some() || arguments.in_place;
    let prefers_bitcode = arguments.output_bitcode || (input_is_bitcode && is_like_input);
    let default = Path::new(if prefers_bitcode { "reduced.bc" } else { "reduced.ll" });
    let name =
        if arguments.in_place { input } else { arguments.output.as_deref().unwrap_or(default) };
    ensure!(
        arguments.in_place || !output::is_same_file(name, input),
        "the output {} is the input: name another with -o, or give --in-place",
        name.display()
    );
    let is_bitcode = match name.extension().and_then(|extension| extension.to_str()) {
        Some("ll") => arguments.output_bitcode,
        Some("bc") => true,
        _ => prefers_bitcode,
    };
    Output::new(name, is_bitcode)
}

/// A pipeline that does not parse would only look like a reduction that gains nothing.
fn check_ir_passes(arguments: &Arguments) -> Result<()> {
    let Some(pipeline) = &arguments.options.ir_passes else { return Ok(()) };
    let check = Child::run(|| Module::parse(b"", b"")?.run_passes(pipeline, None))?;
    check.result().context("--ir-passes")
}

/// Makes sure that the input fails, and finds the case to start from.
fn start(
    arguments: &Arguments,
    input: &Input,
    opt_arguments: &[OsString],
    scratch: &Path,
    progress: &Progress,
) -> Result<(Box<dyn Oracle>, Case)> {
    let memory = arguments.memory_limit.map(|mebibytes| u64::from(mebibytes.get()) << 20);
    let mut limits = Limits { time: arguments.timeout, processor_time: None, memory };
    if let Some(test) = &arguments.test {
        let script = Script::new(test, arguments, input, limits, scratch)?;
        let case = script.start(input)?;
        return Ok((Box::new(script), case));
    }
    opt::register_targets();
    limits.time.get_or_insert(DEFAULT_TIMEOUT);
    limits.memory.get_or_insert(Limits::physical_memory() / 2);
    let opt_arguments = OptArguments::new(opt_arguments);
    if arguments.verbose {
        opt::show(&opt_arguments.all, &input.copy, limits)?;
    }
    if arguments.miscompile {
        let program = Program::new(arguments.program_arg.clone(), scratch.into(), limits);
        let (oracle, case) = Miscompile::start(input, opt_arguments, limits, program, progress)?;
        return Ok((Box::new(oracle), case));
    }
    let (oracle, case) = Crash::start(input, opt_arguments, limits, progress)?;
    Ok((Box::new(oracle), case))
}
