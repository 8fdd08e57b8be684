//! Runs clang's driver, and edits the jobs that it plans.

use crate::{
    cargo, compiler_cache, inputs,
    link::{self, Choice},
    mllvm, paths, section_bounds, tool, whole_program,
    words::{Words, has},
};
use anyhow::{Context, Result};
use passlink::bytes::Bytes;
use passlink_engine::records;
use passlink_host::{expand_response_files, or_exit};
use passlink_schedule::{
    options::{self, Setting, Source, defaults},
    output,
};
use std::{
    cell::{Cell, RefCell},
    ffi::{CString, OsString, c_char, c_int, c_void},
    path::Path,
};

#[repr(C)]
struct Drive<'a> {
    words: Words,
    clang: *const c_char,
    clang_name: *const c_char,
    version: Bytes<'a>,
    help: Bytes<'a>,
    plan: *const c_void,
}
passlink::mirrors!(Drive<'static>, PasslinkDrive);

#[repr(C)]
struct Job<'a> {
    words: Words,
    links: bool,
    linker: Choice<'a>,
    llvm_options: Words,
}
passlink::mirrors!(Job<'static>, PasslinkJob);

struct Plan {
    /// What the driver gets.
    arguments: Vec<OsString>,
    /// The plugins' options from the command line, which each job gets. Secret ones are not here.
    settings: Vec<Setting>,
    /// Whether a job so far is a compile.
    compiles: Cell<bool>,
    /// The job that links, once it is planned.
    link: RefCell<Vec<OsString>>,
}

pub fn run(arguments: Vec<OsString>) -> c_int {
    unsafe extern "C" {
        fn passlink_cc_drive(drive: Drive) -> c_int;
    }
    let plan = or_exit(Plan::new(arguments));
    let (name, version, help) = (
        clang_name(&plan.arguments[0]),
        passlink_host::version() + "\n",
        passlink_host::options_help(),
    );
    // SAFETY: this frame owns all that the struct points to, and C++ keeps none of it.
    let status = unsafe {
        passlink_cc_drive(Drive {
            words: Words::leak(&plan.arguments),
            clang: paths::CLANG_FOR_C.as_ptr(),
            clang_name: name.as_ptr(),
            version: Bytes::new(&version),
            help: Bytes::new(&help),
            plan: (&raw const plan).cast(),
        })
    };
    let link = plan.link.borrow();
    or_exit(section_bounds::unlist(&link).context("cannot edit the dependency file"));
    if status == 0 && !link.is_empty() {
        or_exit(records::write_beside(&output::named_in_link(&expand_response_files(&link))));
    }
    status
}

/// clang reads its language and its target from its name, as in `aarch64-linux-gnu-clang++`.
fn clang_name(program: &OsString) -> CString {
    let name = Path::new(program).file_name().unwrap_or_default().to_string_lossy();
    let name = name.replace("passcxx", "clang++").replace("passcc", "clang");
    CString::new(name).expect("an argument holds no NUL")
}

/// Gives the options to this process. Returns those that may go on a job's command line.
fn give(settings: Vec<Setting>) -> Result<Vec<Setting>> {
    let (secrets, others): (Vec<_>, Vec<_>) = settings.into_iter().partition(Setting::is_secret);
    // SAFETY: clang's driver has one thread.
    unsafe { defaults::share_secrets(&secrets) }?;
    others.iter().try_for_each(|setting| options::give(setting, Source::CommandLine))?;
    Ok(others)
}

impl Plan {
    fn new(mut arguments: Vec<OsString>) -> Result<Self> {
        let mut settings = mllvm::take(&mut arguments)?;
        let for_linker = mllvm::take_from_linker(&mut arguments);
        let has_linkers = !for_linker.is_empty();
        settings.extend(for_linker);
        if let Some(exemption) = cargo::exemption(&arguments) {
            settings = vec![exemption];
        }
        let settings = give(settings)?;
        // The driver would quote a word that no job uses.
        mllvm::check_no_secret(&arguments)?;
        if has_linkers && (has(&arguments, "-c") || has(&arguments, "-S")) {
            compiler_cache::check_linker_options()?;
        }
        whole_program::force_lto(&mut arguments);
        Ok(Self { arguments, settings, compiles: false.into(), link: RefCell::default() })
    }

    fn edit(&self, job: Job) -> Result<Vec<OsString>> {
        let mut words = job.words.to_vec();
        if job.links {
            // clang would drop those of a configuration file. As in a compile, they come first.
            let mut configured = mllvm::of_plugins(&job.llvm_options.to_vec());
            let is_new = |it: &&Setting| options::source(&it.name) < Some(Source::Driver);
            give(configured.iter().filter(is_new).cloned().collect())?;
            configured.retain(|setting| !setting.is_secret());
            mllvm::hide_secrets(&mut words)?;
            if !self.compiles.get() {
                inputs::check_options(&words)?;
            }
            self.link.replace(link::edit(
                words,
                job.linker,
                &[configured, self.settings.clone()].concat(),
            )?);
            return Ok(self.link.borrow().clone());
        }
        if words[0] != paths::CLANG || !tool::is_named_by(&words) {
            return Ok(words);
        }
        if tool::is_ours(&words) {
            self.compiles.update(|so_far| so_far || !has(&words, "-E"));
            mllvm::hide_secrets(&mut words)?;
            compiler_cache::check(&words)?;
            whole_program::check(&self.arguments, &words)?;
            words[0] = paths::passcc()?.into();
            // Behind those of a configuration file, and before the input.
            let end = words.iter().rposition(|word| word == "-x").unwrap_or(words.len());
            words.splice(end..end, mllvm::spell(&self.settings));
        } else {
            mllvm::take(&mut words)?;
        }
        Ok(words)
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_cc_edit_job(plan: &Plan, job: Job, refusal: &mut Bytes<'static>) -> Words {
    let edited = plan.edit(job).and_then(|words| mllvm::check_no_secret(&words).map(|()| words));
    Words::leak(&edited.unwrap_or_else(|error| {
        *refusal = Bytes::new(format!("{error:#}").leak());
        Vec::new()
    }))
}
