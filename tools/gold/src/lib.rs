//! A linker plugin for GNU ld, gold and mold, with the plugins that are linked in.

mod api;
mod claim;
mod link;
mod options;
mod resolve;

use anyhow::{Result, anyhow};
use api::{Level, Linker, Status};
use claim::Claimed;
use options::Options;
use passlink_engine::{
    driver::{self, Severity},
    records,
};
use passlink_schedule::{exit, reproducer};
use passlink_selection::siblings;
use std::{
    ffi::{OsStr, c_int},
    os::unix::ffi::OsStrExt,
    panic::{self, UnwindSafe},
    sync::{Mutex, OnceLock},
};
use tempfile::TempDir;

const OVERVIEW: &str = "passlink's linker plugin. Give each option as -plugin-opt=-NAME=VALUE";

static LINKER: OnceLock<Linker> = OnceLock::new();
/// From `onload` until all symbols are read.
static READING: Mutex<Option<(Options, Vec<Claimed>)>> = Mutex::new(None);
static OBJECTS: Mutex<Option<TempDir>> = Mutex::new(None);

/// The entry point. `nm` and `ar` call it again for each file.
///
/// # Safety
/// `offers` is a transfer vector, as `plugin-api.h` describes it.
#[unsafe(no_mangle)]
unsafe extern "C" fn onload(offers: *const api::Offer) -> Status {
    let is_first = LINKER.get().is_none();
    // SAFETY: the caller vouches for it.
    let linker = LINKER.get_or_init(|| unsafe { Linker::new(offers) });
    hook(move || {
        if is_first {
            *READING.lock().unwrap() = Some((start(linker)?, Vec::new()));
        }
        linker.register(claim_file, all_symbols_read, clean_up)
    })
}

fn start(linker: &Linker) -> Result<Options> {
    driver::initialize(pass_on);
    let options = Options::read(linker)?;
    passlink_host::start_in_library(Some(passlink_schedule::library()?), &options.others)?;
    driver::parse_options(&options.others, OVERVIEW);
    reproducer::enable(siblings::opt_and_reduce);
    Ok(options)
}

extern "C" fn claim_file(file: &api::File, is_claimed: &mut c_int) -> Status {
    *is_claimed = 0;
    hook(panic::AssertUnwindSafe(|| {
        if let Some((options, claimed)) = &mut *READING.lock().unwrap()
            && let Some(file) = claim::claim(linker(), file, options.suffixes)?
        {
            claimed.push(file);
            *is_claimed = 1;
        }
        Ok(())
    }))
}

extern "C" fn all_symbols_read() -> Status {
    hook(|| {
        let read = READING.lock().unwrap().take();
        match read {
            Some((options, claimed)) if !claimed.is_empty() => {
                let objects = link::run(linker(), &options, claimed)?;
                *OBJECTS.lock().unwrap() = objects;
            }
            _ => driver::shut_down(),
        }
        Ok(())
    })
}

extern "C" fn clean_up() -> Status {
    hook(|| {
        OBJECTS.lock().unwrap().take().map_or(Ok(()), TempDir::close)?;
        records::write_beside(OsStr::from_bytes(linker().output_name()).as_ref())
    })
}

fn linker() -> &'static Linker {
    LINKER.get().expect("`onload` has run")
}

/// Runs one of the linker's calls, and tells it of any failure.
fn hook(body: impl FnOnce() -> Result<()> + UnwindSafe) -> Status {
    let outcome = panic::catch_unwind(body).unwrap_or_else(|_| Err(anyhow!("internal error")));
    let Err(error) = outcome else { return api::OK };
    linker().say(Level::Fatal, format!("passlink: {error:#}").as_bytes());
    api::FAILED
}

fn pass_on(severity: Severity, message: &[u8]) {
    let level = match severity {
        Severity::Fatal | Severity::Error => Level::Error,
        Severity::Warning => Level::Warning,
        Severity::Note => Level::Info,
    };
    linker().say(level, message);
    if severity == Severity::Fatal {
        exit::abandon();
    }
}
