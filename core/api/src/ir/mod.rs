//! What inkwell lacks for reading IR.

pub mod attribute;
pub mod block;
pub mod builder;
pub mod constant;
pub mod function;
pub mod instruction;
pub mod module;
pub mod operand;
pub mod pattern;
pub mod position;
pub mod shape;
pub mod source;
pub mod tracked;
pub mod types;
pub mod value;

use crate::ValueExt;
use inkwell::values::InstructionValue;

/// Walks a snapshot, leaving out what is erased by the time that the walk gets there.
fn surviving(
    instructions: Vec<InstructionValue<'_>>,
) -> impl DoubleEndedIterator<Item = InstructionValue<'_>> {
    instructions.into_iter().filter(|instruction| instruction.function().is_some())
}
