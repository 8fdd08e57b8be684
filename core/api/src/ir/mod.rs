//! What inkwell lacks for walking and editing IR.

pub mod block;
pub mod builder;
pub mod edit;
pub mod function;
pub mod globals;
pub mod instruction;
pub mod module;
pub mod operand;
pub mod pattern;
pub mod position;

use crate::{InstructionExt, ffi};
use inkwell::values::InstructionValue;
use llvm_sys::prelude::LLVMValueRef;

/// A copy, because renaming the value frees its name.
fn name_of(value: LLVMValueRef) -> Vec<u8> {
    // SAFETY: callers take `value` from a live handle, and nothing runs before the copy is made.
    unsafe { ffi::passlink_name(value) }.get().to_vec()
}

/// Walks a snapshot, leaving out what is erased by the time that the walk gets there.
fn surviving(
    instructions: Vec<InstructionValue<'_>>,
) -> impl DoubleEndedIterator<Item = InstructionValue<'_>> {
    instructions.into_iter().filter(|instruction| instruction.function().is_some())
}
