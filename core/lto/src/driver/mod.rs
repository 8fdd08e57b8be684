//! Runs a link from plain data: what `lto run` and the linker plugin share.
//!
//! A process runs one link, so what it is made from is `'static`.

mod input;
mod settings;

pub use input::{Comdat, Facts, Input, NotBitcode, Resolution, Symbol, Visibility, map};
pub use settings::{Product, Relocation, Remarks, Settings, Thin, Words, level, number};

use crate::helpers;
use anyhow::{Context, Result, ensure};
use passlink::bytes::{Buffer, BufferRef, Bytes};
use passlink_host::Argv;
use passlink_schedule::output;
use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString, c_char, c_int, c_void},
    fs::{self, File},
    io::Write,
    mem,
    os::unix::ffi::OsStrExt,
    path::Path,
    ptr,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

unsafe extern "C" {
    safe fn passlink_driver_initialize();
    fn passlink_driver_parse(count: c_int, words: *mut *mut c_char, overview: Bytes<'static>);
    safe fn passlink_driver_host_triple() -> Bytes<'static>;
    safe fn passlink_driver_mark_unfinished(path: Bytes, is_unfinished: bool);
    safe fn passlink_driver_create(settings: &Settings, error: BufferRef) -> *mut c_void;
    fn passlink_driver_add(link: *mut c_void, file: *mut c_void, resolutions: *const Resolution);
    fn passlink_driver_run(link: *mut c_void, error: BufferRef);
    safe fn passlink_driver_index_stem(thin: &Thin, module: Bytes, stem: BufferRef);
    safe fn passlink_driver_skipping_index(bitcode: BufferRef);
}

/// How bad one of LLVM's messages is.
#[derive(Clone, Copy, PartialEq)]
pub enum Severity {
    /// The process must end before the listener returns.
    Fatal,
    /// The link will fail.
    Error,
    Warning,
    Note,
}

/// What each of LLVM's tasks made, by the task's number. The merged module's is 0.
pub type Products = BTreeMap<u32, Vec<u8>>;

static LISTENER: OnceLock<fn(Severity, &[u8])> = OnceLock::new();
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
static PRODUCTS: Mutex<Products> = Mutex::new(Products::new());

/// Sets LLVM up. `listener` gets its messages, one at a time and on any thread.
pub fn initialize(listener: fn(Severity, &[u8])) {
    LISTENER.get_or_init(|| {
        passlink_driver_initialize();
        listener
    });
}

/// Reads LLVM's and the plugins' options, the program's name first. Exits if one is wrong.
pub fn parse_options(args: &[OsString], overview: &'static str) {
    let Argv { count, words } = Argv::new(args);
    // SAFETY: the words are never freed.
    unsafe { passlink_driver_parse(count, words, Bytes::new(overview)) }
}

/// The target that LLVM compiles for by default.
pub fn host_triple() -> &'static [u8] {
    passlink_driver_host_triple().get()
}

/// Removes the file if a failed pass or a signal ends the process during `job`.
pub fn removing_on_failure<T>(path: &[u8], job: impl FnOnce() -> T) -> T {
    passlink_driver_mark_unfinished(Bytes::new(path), true);
    let result = job();
    passlink_driver_mark_unfinished(Bytes::new(path), false);
    result
}

/// Runs the link. Each input comes with a resolution for each of its symbols.
pub fn link(settings: &Settings, inputs: Vec<(Input, Vec<Resolution>)>) -> Result<Products> {
    output::set(Some(OsStr::from_bytes(settings.output.get()).into()));
    if settings.thin.index_only {
        helpers::expect_only_indexes();
    }
    let mut link = ptr::null_mut();
    Buffer::complaint(|error| link = passlink_driver_create(settings, error))?;
    for (input, resolutions) in inputs {
        assert_eq!(input.symbols().len(), resolutions.len());
        // SAFETY: the link is never freed, takes the file over, and copies the resolutions.
        unsafe { passlink_driver_add(link, input.into_raw(), resolutions.as_ptr()) }
    }
    // SAFETY: this is the last use of the link.
    Buffer::complaint(|error| unsafe { passlink_driver_run(link, error) })?;
    ensure!(!HAS_FAILED.load(Relaxed), "LLVM reported errors");
    Ok(mem::take(&mut PRODUCTS.lock().unwrap()))
}

/// Prints what `-passlink-report`, `-stats` and `-time-passes` ask for. LLVM is unusable after it.
pub fn shut_down() {
    // SAFETY: the link is over, and with it every use of LLVM.
    unsafe { llvm_sys::core::LLVMShutdown() }
}

/// Writes the files that a distributed build expects of every module, for the link to replace
/// those that it has something to say in.
pub fn write_empty_index(thin: &Thin, module: &[u8], is_in_link: bool) -> Result<()> {
    let stem = Buffer::bytes(|stem| passlink_driver_index_stem(thin, Bytes::new(module), stem));
    let write_beside = |suffix: &str, contents: &[u8]| {
        write(OsStr::from_bytes(&[&stem, suffix.as_bytes()].concat()).as_ref(), contents)
    };
    if thin.emit_imports {
        write_beside(".imports", b"")?;
    }
    let skipping = (!is_in_link).then(|| Buffer::bytes(|out| passlink_driver_skipping_index(out)));
    write_beside(".thinlto.bc", &skipping.unwrap_or_default())
}

/// Writes a whole file or leaves none. It writes in place, since `path` may be a device.
pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let outcome = File::create(path).and_then(|mut file| {
        file.write_all(contents).inspect_err(|_| {
            if path.is_file() {
                let _ = fs::remove_file(path);
            }
        })
    });
    outcome.with_context(|| format!("cannot write {}", path.display()))
}

#[unsafe(no_mangle)]
extern "C" fn passlink_driver_produced(task: u32, contents: Bytes) {
    PRODUCTS.lock().unwrap().insert(task, contents.get().into());
}

#[unsafe(no_mangle)]
extern "C" fn passlink_driver_diagnose(severity: u8, message: Bytes) {
    // After a fatal error the lock stays taken, so that other threads do not repeat it.
    static SPEAKER: Mutex<()> = Mutex::new(());
    let _turn = SPEAKER.lock();
    let severity = match severity {
        0 => Severity::Error,
        1 => Severity::Warning,
        2 | 3 => Severity::Note,
        _ => Severity::Fatal,
    };
    HAS_FAILED.fetch_or(severity == Severity::Error, Relaxed);
    LISTENER.get().expect("`initialize` has run")(severity, message.get());
}
