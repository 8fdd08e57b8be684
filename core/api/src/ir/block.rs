//! Questions about a basic block.

use super::surviving;
use crate::{InstructionExt, Position, ValueExt, ffi, watch};
use inkwell::{
    basic_block::BasicBlock,
    values::{InstructionOpcode, InstructionValue},
};
use std::iter;

/// What inkwell's [`BasicBlock`] lacks.
pub trait BlockExt<'ir>: Copy {
    /// As [`FunctionExt::instructions`](crate::FunctionExt::instructions).
    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>>;

    /// Its PHIs.
    fn phis(self) -> Vec<InstructionValue<'ir>>;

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
    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>> {
        watch::will_read(self.function());
        surviving(ffi::list(|all| ffi::passlink_block_instructions(self, all)))
    }

    fn phis(self) -> Vec<InstructionValue<'ir>> {
        let all = iter::successors(self.get_first_instruction(), |it| it.get_next_instruction());
        all.take_while(|it| it.get_opcode() == InstructionOpcode::Phi).collect()
    }

    fn successors(self) -> Vec<BasicBlock<'ir>> {
        ffi::list(|all| ffi::passlink_successors(self, all))
    }

    fn predecessors(self) -> Vec<BasicBlock<'ir>> {
        ffi::list(|all| ffi::passlink_predecessors(self, all))
    }

    fn start(self) -> Option<Position<'ir>> {
        self.function()?;
        ffi::passlink_block_start(self)?.before()
    }

    fn end(self) -> Option<Position<'ir>> {
        ffi::passlink_block_exit(self).or(self.get_terminator())?.before()
    }
}
