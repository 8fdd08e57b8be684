//! MemorySSA: which write a read sees.

use crate::{PassContext, Value, ValueExt, ffi};
use inkwell::{
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionValue},
};

/// A state of memory, by where it comes about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemoryAccess<'ir> {
    /// Memory as it is when this function starts.
    Entry(FunctionValue<'ir>),
    /// An instruction that reads or writes.
    Instruction(InstructionValue<'ir>),
    /// The start of a block whose predecessors bring different states.
    Phi(BasicBlock<'ir>),
}

impl<'ir> MemoryAccess<'ir> {
    fn new(value: Value<'ir>) -> Self {
        let found = value.to().map(Self::Entry).or_else(|| value.to().map(Self::Phi));
        found.unwrap_or_else(|| Self::Instruction(value.to().expect("there is no other access")))
    }
}

impl<'ir> PassContext<'ir> {
    /// The nearest access that may have written what this instruction reads or writes. An instruction
    /// that touches no memory has none.
    pub fn clobber(&self, instruction: InstructionValue<'ir>) -> Option<MemoryAccess<'ir>> {
        ffi::passlink_clobber(self.analyses_of(instruction)?, instruction).map(MemoryAccess::new)
    }

    /// For a [`MemoryAccess::Phi`]: each predecessor, and the last write on the way from it.
    pub fn memory_inputs(
        &self,
        block: BasicBlock<'ir>,
    ) -> Vec<(BasicBlock<'ir>, MemoryAccess<'ir>)> {
        let Some(analyses) = self.analyses_of(block) else { return Vec::new() };
        let pairs = ffi::list(|all| ffi::passlink_memory_inputs(analyses, block, all));
        let input =
            |&[from, access]: &[Value<'ir>; 2]| Some((from.to()?, MemoryAccess::new(access)));
        pairs.as_chunks().0.iter().filter_map(input).collect()
    }

    /// The reads that may see this access, and the writes and PHIs that come next after it.
    pub fn memory_users(&self, access: MemoryAccess<'ir>) -> Vec<MemoryAccess<'ir>> {
        let (value, function) = match access {
            MemoryAccess::Entry(it) => (it.into(), it.get_first_basic_block().and(Some(it))),
            MemoryAccess::Instruction(it) => (it.into(), it.function()),
            MemoryAccess::Phi(it) => (it.into(), it.function()),
        };
        let Some(analyses) = function.map(|it| self.analyses(it)) else { return Vec::new() };
        let users = ffi::list(|all| ffi::passlink_memory_users(analyses, value, all));
        users.into_iter().map(MemoryAccess::new).collect()
    }
}
