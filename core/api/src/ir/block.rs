//! Questions about a basic block.

use super::{name_of, surviving};
use crate::{InstructionExt, Position, ffi};
use inkwell::{basic_block::BasicBlock, values::InstructionValue};

/// What inkwell's [`BasicBlock`] lacks.
pub trait BlockExt<'ir>: Copy {
    /// Its label, which is empty if it only has a number. Clang drops labels by default.
    fn name(self) -> String;

    /// As [`FunctionExt::instructions`](crate::FunctionExt::instructions).
    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>>;

    /// The blocks that it can go to, each once.
    fn successors(self) -> Vec<BasicBlock<'ir>>;

    /// The blocks that can go to it, each once.
    fn predecessors(self) -> Vec<BasicBlock<'ir>>;

    /// The first place for code: behind PHIs, an exception pad and the entry block's allocas.
    /// There is none in a `catchswitch` block or a `naked` function.
    fn start(self) -> Option<Position<'ir>>;

    /// The last place for code: before the terminator, or before a `musttail` call.
    fn end(self) -> Option<Position<'ir>>;
}

impl<'ir> BlockExt<'ir> for BasicBlock<'ir> {
    fn name(self) -> String {
        String::from_utf8_lossy(&name_of(self.as_mut_ptr().cast())).into_owned()
    }

    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>> {
        surviving(ffi::list(|all| ffi::passlink_block_instructions(self, all)))
    }

    fn successors(self) -> Vec<BasicBlock<'ir>> {
        ffi::list(|all| ffi::passlink_successors(self, all))
    }

    fn predecessors(self) -> Vec<BasicBlock<'ir>> {
        ffi::list(|all| ffi::passlink_predecessors(self, all))
    }

    fn start(self) -> Option<Position<'ir>> {
        self.get_parent()?;
        ffi::passlink_block_start(self)?.before()
    }

    fn end(self) -> Option<Position<'ir>> {
        ffi::passlink_block_exit(self).or(self.get_terminator())?.before()
    }
}
