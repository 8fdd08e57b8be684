//! `lto run`'s flags. LLVM's parser reads them, together with its own and the plugins'.

use anyhow::{Context, Result, bail, ensure};
use passlink::bytes::Bytes;
use passlink_engine::driver::{self, Settings, level, number};
use std::{ffi::OsString, mem, sync::Mutex};

const OVERVIEW: &str = "Links bitcode files and writes an object for each task, as OUTPUT.0 and on";
const STAGES: &str = "resolution,preopt,promote,internalize,import,opt,precodegen,combinedindex";

/// `PasslinkForm`.
#[repr(C)]
#[derive(Clone, Copy)]
enum Form {
    Switch,
    Value,
    CommaList,
    Joined,
    Positional,
}
use Form::*;

/// The form, the name, what the value is, and the help.
const FLAGS: &[(Form, &str, &str, &str)] = &[
    (Positional, "", "", "<bitcode files>"),
    (Value, "o", "file", "The stem of the output files' names"),
    (
        Value,
        "r",
        "file,symbol,letters",
        "Resolve a symbol: p prevailing, l local, x visible to native code, r redefined. With no -r, all are resolved as a linker would",
    ),
    (Joined, "O", "level", "Optimization level, 0 to 3 (default: 2)"),
    (Value, "cg-opt-level", "level", "Code generation level, 0 to 3 (default: 2)"),
    (Value, "opt-pipeline", "pipeline", "Run these passes in place of the default pipeline"),
    (Value, "aa-pipeline", "analyses", "Use these alias analyses"),
    (Value, "load-pass-plugin", "file", "Load a pass plugin"),
    (Switch, "disable-verify", "", "Verify the input only"),
    (Switch, "debug-pass-manager", "", "Print each pass as it runs"),
    (Value, "unified-lto", "default|full|thin", "How to link unified bitcode"),
    (Switch, "lto-freestanding", "", "Assume no library functions"),
    (Value, "override-triple", "triple", "Replace the target of every input"),
    (Value, "default-triple", "triple", "The target of inputs that name none"),
    (
        Switch,
        "whole-program-visibility-enabled-in-lto",
        "",
        "Assume that no class is derived from elsewhere",
    ),
    (
        Switch,
        "validate-all-vtables-have-type-infos",
        "",
        "Assume that only if all vtables have type information",
    ),
    (Switch, "all-vtables-have-type-infos", "", "Say that all vtables have type information"),
    (Value, "lto-sample-profile-file", "file", "Use this sample profile"),
    (Value, "lto-cspgo-profile-file", "file", "The context-sensitive profile to use or to write"),
    (Switch, "lto-cspgo-gen", "", "Instrument for a context-sensitive profile"),
    (Value, "cache-dir", "folder", "Cache ThinLTO's objects here"),
    (Value, "thinlto-threads", "count|all", "How many ThinLTO backends run at once"),
    (
        Switch,
        "thinlto-distributed-indexes",
        "",
        "Write each module's index, and run no ThinLTO backend",
    ),
    (Switch, "thinlto-emit-indexes", "", "Write each module's index as well"),
    (Switch, "thinlto-emit-imports", "", "Write the list of a module's imports beside its index"),
    (Value, "dtlto-distributor", "program", "Hand ThinLTO's backends to this program"),
    (CommaList, "dtlto-distributor-arg", "argument", "An argument of the distributor"),
    (Value, "dtlto-compiler", "program", "The compiler that runs distributed backends"),
    (
        CommaList,
        "dtlto-compiler-prepend-arg",
        "argument",
        "An argument right behind that compiler's name",
    ),
    (CommaList, "dtlto-compiler-arg", "argument", "An argument of that compiler"),
    (Switch, "save-temps", "", "Save the module after each stage"),
    (
        CommaList,
        "select-save-temps",
        "stage",
        "Save these alone: resolution, preopt, promote, internalize, import, opt, precodegen, combinedindex",
    ),
    (Value, "pass-remarks-output", "file", "Write remarks here"),
    (Value, "pass-remarks-filter", "regex", "Write the remarks of these passes alone"),
    (Value, "pass-remarks-format", "format", "yaml (the default) or bitstream"),
    (Switch, "pass-remarks-with-hotness", "", "Add profile counts to remarks"),
    (Value, "pass-remarks-hotness-threshold", "count|auto", "Leave out colder remarks"),
    (Value, "stats-file", "file", "Write LLVM's statistics here"),
    (Switch, "time-trace", "", "Record a time trace"),
    (Value, "time-trace-file", "file", "Write the time trace here"),
    (Value, "time-trace-granularity", "microseconds", "The shortest event of the time trace"),
];

/// What the command line asks for.
pub struct Job {
    pub settings: Settings,
    pub files: Vec<&'static [u8]>,
    /// The value of each `-r`.
    pub resolutions: Vec<&'static [u8]>,
}

impl Job {
    fn set(&mut self, flag: &str, value: Bytes<'static>) -> Result<()> {
        let (all, text, on) = (&mut self.settings, value.get(), !value.get().is_empty());
        match flag {
            "" => self.files.push(text),
            "o" => all.output = value,
            "r" => self.resolutions.push(text),
            "O" => all.set_level(level(value)?),
            "cg-opt-level" => all.codegen_level = level(value)?,
            "opt-pipeline" => all.pipeline = value,
            "aa-pipeline" => all.aa_pipeline = value,
            "load-pass-plugin" => all.pass_plugins.push(value),
            "disable-verify" => all.verify_output = !on,
            "debug-pass-manager" => all.debug_pass_manager = on,
            "unified-lto" => all.unified = choice(text, "default,full,thin")?,
            "lto-freestanding" => all.freestanding = on,
            "override-triple" => all.override_triple = value,
            "default-triple" => all.default_triple = value,
            "whole-program-visibility-enabled-in-lto" => all.whole_program_visibility = on,
            "validate-all-vtables-have-type-infos" => all.validate_vtables = on,
            "all-vtables-have-type-infos" => all.vtables_have_type_info = on,
            "lto-sample-profile-file" => all.sample_profile = value,
            "lto-cspgo-profile-file" => all.cs_profile = value,
            "lto-cspgo-gen" => all.cs_instrument = on,
            "cache-dir" => all.cache_dir = value,
            "thinlto-threads" => all.thin.threads = value,
            "thinlto-distributed-indexes" => all.thin.index_only = on,
            "thinlto-emit-indexes" => all.thin.emit_indexes = on,
            "thinlto-emit-imports" => all.thin.emit_imports = on,
            "dtlto-distributor" => all.thin.distributor = value,
            "dtlto-distributor-arg" => all.thin.distributor_args.push(value),
            "dtlto-compiler" => all.thin.compiler = value,
            "dtlto-compiler-prepend-arg" => all.thin.compiler_first_args.push(value),
            "dtlto-compiler-arg" => all.thin.compiler_args.push(value),
            "save-temps" => all.save_temps = on,
            "select-save-temps" => choice(text, STAGES).map(|_| all.saved_stages.push(value))?,
            "pass-remarks-output" => all.remarks.file = value,
            "pass-remarks-filter" => all.remarks.passes = value,
            "pass-remarks-format" => all.remarks.format = value,
            "pass-remarks-with-hotness" => all.remarks.with_hotness = on,
            "pass-remarks-hotness-threshold" => all.remarks.hotness_threshold = value,
            "stats-file" => all.stats_file = value,
            "time-trace" => all.time_trace = on,
            "time-trace-file" => all.time_trace_file = value,
            "time-trace-granularity" => all.time_trace_granularity = number(value)?,
            _ => unreachable!("-{flag} is in the table"),
        }
        Ok(())
    }
}

fn choice(text: &[u8], choices: &str) -> Result<u8> {
    match choices.split(',').position(|choice| choice.as_bytes() == text) {
        Some(index) => Ok(index as u8),
        None => bail!("{} is not one of {}", text.escape_ascii(), choices.replace(',', ", ")),
    }
}

#[repr(C)]
struct Flag {
    name: Bytes<'static>,
    placeholder: Bytes<'static>,
    help: Bytes<'static>,
    form: Form,
}
passlink::mirrors!(Flag, PasslinkFlag);

/// Each flag that the parser has met, in order.
static GIVEN: Mutex<Vec<(&str, &[u8])>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
extern "C" fn passlink_run_given(index: usize, value: Bytes) {
    GIVEN.lock().unwrap().push((FLAGS[index].1, value.get().to_vec().leak()));
}

pub fn parse(args: &[OsString]) -> Result<Job> {
    unsafe extern "C" {
        safe fn passlink_run_register(flag: Flag, index: usize);
    }
    for (index, &(form, name, placeholder, help)) in FLAGS.iter().enumerate() {
        let [name, placeholder, help] = [name, placeholder, help].map(Bytes::new);
        passlink_run_register(Flag { name, placeholder, help, form }, index);
    }
    driver::parse_options(args, OVERVIEW);

    let mut settings = Settings { verify_input: true, verify_output: true, ..Settings::new() };
    settings.remarks.format = Bytes::new("yaml");
    let mut job = Job { settings, files: Vec::new(), resolutions: Vec::new() };
    for (flag, value) in mem::take(&mut *GIVEN.lock().unwrap()) {
        job.set(flag, Bytes::new(value)).with_context(|| match flag {
            "cg-opt-level" => "invalid cg optimization level".into(),
            _ => format!("invalid -{flag} argument"),
        })?;
    }
    let Job { settings, files, .. } = &job;
    ensure!(!files.is_empty(), "no input files; see `lto run --help`");
    ensure!(!settings.output.get().is_empty(), "-o must be specified");
    ensure!(
        !settings.save_temps || settings.saved_stages.is_empty(),
        "-save-temps cannot be specified with -select-save-temps"
    );
    Ok(job)
}
