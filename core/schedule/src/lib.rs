//! Applies the registry of plugins to LLVM's `PassBuilder`.
//!
//! Everything is scheduled as pipeline text, which LLVM's own parser turns into passes: so each
//! placement prints, and parses again, like any other pipeline.
//!
//! Modules import one way, from these layers down:
//!
//! | layer | modules |
//! |---|---|
//! | filling a pipeline | `frame`, `codegen`, `builder`, `stages`, `parse`, `sink` |
//! | running a pass | `instance`, `run`, `step`, `failure`, `reproducer`, `report` |
//! | what a pass is to get | `due`, `inlining`, `runtime`, `helpers`, `building` |
//! | what the user chose | `selection`, `listing`, `output`, `partitions`, `peer`, `options` |
//! | what there is | `marks`, `spelling`, `registry`, `order`, `suggest`, `metadata`, `exit`, `ffi` |

mod builder;
pub mod building;
pub mod codegen;
pub mod due;
pub mod exit;
pub mod failure;
mod ffi;
pub mod frame;
pub mod helpers;
mod inlining;
mod instance;
pub mod listing;
pub mod marks;
mod metadata;
pub mod options;
mod order;
pub mod output;
mod parse;
pub mod partitions;
pub mod peer;
pub mod registry;
pub mod report;
pub mod reproducer;
mod run;
pub mod runtime;
pub mod selection;
pub mod sink;
mod spelling;
pub mod stages;
mod step;
mod suggest;

pub use builder::run_pipeline;

use anyhow::{Result, ensure};
use std::{
    ffi::{CStr, OsStr, c_void},
    mem,
    os::unix::ffi::OsStrExt,
    path::PathBuf,
};

/// Checks the registry, registers its options with LLVM and reads their defaults. `library` is the
/// shared library that holds this code, if it is not in the executable. Call it once.
pub fn start(library: Option<PathBuf>) -> Result<()> {
    registry::check()?;
    options::register()?;
    library.iter().for_each(|path| _ = reproducer::LIBRARY.set(path.clone()));
    options::defaults::read(library)
}

/// The file of the shared library that holds this code.
pub fn library() -> Result<PathBuf> {
    // SAFETY: all zeros are a valid `Dl_info`. The loader owns the name while this code is loaded.
    unsafe {
        let mut info: libc::Dl_info = mem::zeroed();
        ensure!(libc::dladdr(library as *const c_void, &mut info) != 0, "the plugin has no file");
        Ok(OsStr::from_bytes(CStr::from_ptr(info.dli_fname).to_bytes()).into())
    }
}
