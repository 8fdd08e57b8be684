//! What the tools that hold a static LLVM have in common: start-up, and the hooks that put the
//! plugins into every pipeline.

mod arguments;
mod hooks;
pub mod opt;

pub use arguments::{Argv, expand_response_files};
pub use passlink_schedule::{failure::or_exit, listing::plugin_list};

// It replaces malloc, for LLVM too.
use libmimalloc_sys as _;
use passlink::bytes::Bytes;
use passlink_schedule::{listing, registry};
use std::ffi::OsString;

unsafe extern "C" {
    safe fn passlink_extend_version(text: Bytes<'static>);
}

/// Starts a tool: checks the registry, registers and reads options, and answers `--list-plugins`.
pub fn start(args: &[OsString]) {
    // SAFETY: no other thread runs yet. Rust ignores this signal; LLVM's tools expect to get it.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    or_exit(passlink_schedule::start(None));
    or_exit(listing::answer(args));
    passlink_extend_version(Bytes::new(version().leak()));
}

/// The line that each tool adds to its `--version`.
pub fn version() -> String {
    let names: Vec<_> = registry::alphabetical().iter().map(|plugin| plugin.name).collect();
    format!(
        "passlink {} on LLVM {}, plugins: {}",
        env!("CARGO_PKG_VERSION"),
        env!("PASSLINK_LLVM_VERSION"),
        if names.is_empty() { "none".into() } else { names.join(", ") }
    )
}
