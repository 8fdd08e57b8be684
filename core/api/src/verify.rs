//! LLVM's verifier.

use crate::{bytes::Buffer, ffi};
use anyhow::Result;
use inkwell::{module::Module, values::FunctionValue};

/// In time that does not depend on the size of the module's debug info.
pub fn function(function: FunctionValue) -> Result<()> {
    Buffer::complaint(|error| ffi::passlink_verify_function(function, error))
}

/// All of it, debug info included.
pub fn module(module: &Module) -> Result<()> {
    // SAFETY: the module is alive, and the verifier only reads it.
    Buffer::complaint(|error| unsafe { ffi::passlink_verify_module(module.as_mut_ptr(), error) })
}
