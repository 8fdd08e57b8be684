//! A dev-dependency that lets a pass crate's unit tests link LLVM and run its passes.
//!
//! It uses LLVM's shared library, so a test binary stays small and links at once. Stages and
//! carried runtimes need a real tool: test those with lit.
#![forbid(unsafe_code)]

use anyhow::{Result, anyhow};
use passlink::inkwell::{context::Context, memory_buffer::MemoryBuffer};
use passlink_schedule::failure;
use std::sync::LazyLock;

/// Runs `pipeline`, written as for `opt -passes=`, on a module in text form, and returns the
/// result as text. Give options as parameters: `goodbye<wave-goodbye>`.
///
/// A pass that fails, panics or leaves invalid IR is an error.
pub fn run(pipeline: &str, ir: &str) -> Result<String> {
    static STARTED: LazyLock<Result<()>> = LazyLock::new(|| passlink_schedule::start(None));
    STARTED.as_ref().map_err(|error| anyhow!("{error:#}"))?;

    let context = Context::create();
    let text = format!("{ir}\0");
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "test");
    let module = context.create_module_from_ir(buffer).map_err(|error| anyhow!("{error}"))?;
    module.verify().map_err(|error| anyhow!("the input is invalid: {error}"))?;
    failure::collecting(|| passlink_schedule::run_pipeline(&module, pipeline))?;
    Ok(module.to_string())
}
