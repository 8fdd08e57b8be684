//! Applies the registry of plugins to LLVM's `PassBuilder`.
//!
//! Everything is scheduled as pipeline text, which LLVM's own parser turns into passes: so each
//! placement prints, and parses again, like any other pipeline.

mod builder;
pub mod codegen;
mod due;
pub mod failure;
mod ffi;
pub mod frame;
mod helpers;
mod instance;
pub mod listing;
pub mod marks;
pub mod options;
mod order;
mod parse;
pub mod peer;
pub mod record;
pub mod registry;
pub mod report;
pub mod reproducer;
mod run;
pub mod runtime;
pub mod selection;
pub mod sink;
pub mod stages;
mod suggest;

pub use builder::{level, run_pipeline};

use anyhow::Result;
use std::path::PathBuf;

/// Checks the registry, registers its options with LLVM and reads their defaults. `library` is the
/// shared library that holds this code, if it is not in the executable. Call it once.
pub fn start(library: Option<PathBuf>) -> Result<()> {
    registry::check()?;
    options::register()?;
    options::defaults::read(library)
}
