//! How a job ends when a pass or the schedule fails.

use crate::{ffi, registry::PluginPass, reproducer};
use anyhow::{Error, Result, anyhow};
use passlink::inkwell::module::Module;
use std::{
    cell::{Cell, RefCell},
    env,
    io::{self, Write},
    mem,
    panic::{self, AssertUnwindSafe},
    path::PathBuf,
    sync::{Mutex, Once},
};

pub struct Failure {
    error: Error,
    /// The pass to blame, and the function that it was given if it is not a module pass.
    pub(crate) culprit: Option<(PluginPass, Vec<u8>)>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, culprit: None }
    }
}

thread_local! {
    /// Inside [`collecting`]: the first failure so far.
    static COLLECTED: RefCell<Option<Result<()>>> = const { RefCell::new(None) };
    /// Inside [`catch_panic`]: the panic so far.
    static PANIC: Cell<Option<String>> = const { Cell::new(None) };
}

impl Failure {
    pub(crate) fn of_function(entry: PluginPass, function: &[u8], cause: Error) -> Self {
        Self::of(entry, "function", function, cause)
    }

    pub(crate) fn of_module(entry: PluginPass, module: &Module, cause: Error) -> Self {
        Self::of(entry, "module", module.get_name().to_bytes(), cause)
    }

    fn of(entry: PluginPass, kind: &str, name: &[u8], cause: Error) -> Self {
        let (plugin, pass, shown) =
            (entry.plugin.name, entry.pass.name, String::from_utf8_lossy(name));
        let error = cause.context(format!("plugin '{plugin}', pass '{pass}', {kind} '{shown}'"));
        Self { error, culprit: Some((entry, name.into())) }
    }

    /// Ends the job, unless a caller on this thread is collecting failures.
    pub(crate) fn raise(self) {
        if COLLECTED.with_borrow(Option::is_none) {
            self.exit();
        }
        COLLECTED.set(Some(Err(self.error)));
    }

    pub(crate) fn exit(self) -> ! {
        // Of several ThinLTO threads that fail, the first one speaks and the others wait for the end.
        static SPEAKER: Mutex<()> = Mutex::new(());
        mem::forget(SPEAKER.lock());
        let program = PathBuf::from(env::args_os().next().unwrap_or_default());
        let program = program.file_name().unwrap_or_default().display();
        let mut message = format!("{program}: error: {:#}\n", self.error).into_bytes();
        if let Some((entry, unit)) = &self.culprit {
            message.extend(reproducer::after_failure(*entry, unit));
        }
        // With stderr closed the exit status must do.
        let _ = io::stderr().write_all(&message);
        abandon()
    }
}

/// Ends the process with status 1, and removes the files that LLVM knows to be unfinished.
pub fn abandon() -> ! {
    ffi::passlink_abandon()
}

/// For callbacks from C++, which have no way to return an error.
pub fn or_exit<T>(outcome: Result<T>) -> T {
    outcome.unwrap_or_else(|error| Failure::from(error).exit())
}

/// Returns the first failure of a pass during `job`, in place of ending the process.
pub fn collecting(job: impl FnOnce() -> Result<()>) -> Result<()> {
    COLLECTED.set(Some(Ok(())));
    let outcome = job();
    COLLECTED.take().unwrap_or(Ok(())).and(outcome)
}

/// Whether a collected failure has ended this thread's job, so that no more passes should run.
pub(crate) fn is_unwinding() -> bool {
    COLLECTED.with_borrow(|collected| matches!(collected, Some(Err(_))))
}

/// Turns a panic into an error that holds its place and message, with nothing printed.
pub(crate) fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let outside = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match (PANIC.take(), panic.location()) {
            (Some(_), Some(place)) => {
                let message = panic.payload_as_str().unwrap_or("no message");
                PANIC.set(Some(format!("panicked at {place}: {message}")));
            }
            _ => outside(panic),
        }));
    });
    PANIC.set(Some("panicked".into()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    let panic = PANIC.take();
    outcome.unwrap_or_else(|_| Err(anyhow!(panic.unwrap_or_default())))
}
