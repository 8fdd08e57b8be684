//! The failure of a pass, and who gets to hear of it.

use crate::{exit, registry::PluginPass, reproducer};
use anyhow::{Error, Result, anyhow};
use passlink::inkwell::module::Module;
use std::{
    cell::{Cell, RefCell},
    fmt,
    panic::{self, AssertUnwindSafe},
    sync::{Once, OnceLock},
};

pub struct Failure {
    pub entry: PluginPass,
    /// `function` or `module`.
    kind: &'static str,
    /// The name of that function or module.
    unit: Vec<u8>,
    pub cause: Error,
}

/// One kind of cause.
#[derive(Debug)]
pub struct Panic {
    /// Its file, line and column.
    pub site: String,
    message: String,
}

impl fmt::Display for Panic {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "panicked at {}: {}", self.site, self.message)
    }
}

static WATCHER: OnceLock<fn(&Failure)> = OnceLock::new();

thread_local! {
    /// Inside [`collecting`]: the first failure so far.
    static COLLECTED: RefCell<Option<Result<()>>> = const { RefCell::new(None) };
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: Cell<Option<Panic>> = const { Cell::new(None) };
}

impl Failure {
    pub(crate) fn of_function(entry: PluginPass, function: &[u8], cause: Error) -> Self {
        Self { entry, kind: "function", unit: function.into(), cause }
    }

    pub(crate) fn of_module(entry: PluginPass, module: &Module, cause: Error) -> Self {
        Self { entry, kind: "module", unit: module.get_name().to_bytes().into(), cause }
    }

    fn into_error(self) -> Error {
        let (plugin, pass, kind) = (self.entry.plugin.name, self.entry.pass.name, self.kind);
        let unit = String::from_utf8_lossy(&self.unit);
        self.cause.context(format!("plugin '{plugin}', pass '{pass}', {kind} '{unit}'"))
    }

    /// Ends the job, unless a caller on this thread is collecting failures.
    pub(crate) fn raise(self) {
        if !is_collecting() {
            self.exit();
        }
        COLLECTED.set(Some(Err(self.into_error())));
    }

    pub(crate) fn exit(self) -> ! {
        WATCHER.get().inspect(|watcher| watcher(&self));
        let (entry, unit) = (self.entry, self.unit.clone());
        exit::with(&self.into_error(), || reproducer::after_failure(entry, &unit))
    }
}

/// As [`Failure::raise`], for an error that is no plugin's fault.
pub(crate) fn raise(error: Error) {
    if !is_collecting() {
        exit::with(&error, Vec::new);
    }
    COLLECTED.set(Some(Err(error)));
}

/// Has `watcher` called with the failure that is about to end the process.
pub fn watch(watcher: fn(&Failure)) {
    WATCHER.get_or_init(|| watcher);
}

/// Returns the first failure of a pass during `job`, in place of ending the process.
pub fn collecting(job: impl FnOnce() -> Result<()>) -> Result<()> {
    COLLECTED.set(Some(Ok(())));
    let outcome = job();
    COLLECTED.take().unwrap_or(Ok(())).and(outcome)
}

fn is_collecting() -> bool {
    COLLECTED.with_borrow(Option::is_some)
}

/// Whether a collected failure has ended this thread's job, so that no more passes should run.
pub(crate) fn is_unwinding() -> bool {
    COLLECTED.with_borrow(|collected| matches!(collected, Some(Err(_))))
}

/// Turns a panic into an error that holds a [`Panic`], with nothing printed.
pub fn catch_panic<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let outside = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match panic.location() {
            Some(site) if IS_CATCHING.get() => {
                let message = panic.payload_as_str().unwrap_or("no message").into();
                CAUGHT.set(Some(Panic { site: site.to_string(), message }));
            }
            _ => outside(panic),
        }));
    });
    let outer = IS_CATCHING.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IS_CATCHING.set(outer);
    outcome.unwrap_or_else(|_| Err(CAUGHT.take().map_or_else(|| anyhow!("panicked"), Error::msg)))
}
