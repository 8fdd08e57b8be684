//! Copies of functions and blocks.

use crate::{Changed, FunctionExt, Handle, PassContext, Value, ValueExt, bytes::Bytes, ffi};
use anyhow::{Result, ensure};
use inkwell::{
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionValue},
};
use std::collections::HashMap;

/// The copy of each parameter, block and instruction that was cloned.
pub struct ValueMap<'ir> {
    copies: HashMap<Value<'ir>, Value<'ir>>,
    originals: Vec<Value<'ir>>,
}

impl<'ir> ValueMap<'ir> {
    fn new(pairs: &[Value<'ir>]) -> Self {
        let pairs = || pairs.as_chunks().0.iter().map(|&[original, copy]| (original, copy));
        Self { copies: pairs().collect(), originals: pairs().map(|(it, _)| it).collect() }
    }

    /// What the copied code has in place of a value: its copy, or else the value itself.
    pub fn get<T: Handle<'ir>>(&self, original: T) -> T {
        self.copies.get(&original.into()).and_then(|copy| copy.to()).unwrap_or(original)
    }

    /// Each instruction with its copy, in order.
    pub fn instructions(&self) -> impl Iterator<Item = [InstructionValue<'ir>; 2]> {
        self.originals.iter().filter_map(|it| it.instruction()).map(|it| [it, self.get(it)])
    }
}

impl<'ir> PassContext<'ir> {
    /// Adds an internal copy of a function. A name that is taken gets a number behind it. Gives `None`
    /// for a function that takes the addresses of its blocks or has a `noduplicate` call, and for a coroutine that is not split yet.
    pub fn clone_function(
        &self,
        function: FunctionValue<'ir>,
        name: &str,
    ) -> Result<Option<(FunctionValue<'ir>, ValueMap<'ir>)>> {
        self.check_owned(function)?;
        ensure!(function.has_body(), "cannot clone {}, which has no body", function.name());
        self.will_change_module("add a function")?;
        let mut copy = None;
        let pairs =
            ffi::list(|all| copy = ffi::passlink_clone_function(function, Bytes::new(name), all));
        Ok(copy.map(|copy| (copy, ValueMap::new(&pairs))))
    }

    /// Adds copies of blocks to their function. The copies go to each other and to the same blocks
    /// outside, whose PHIs get entries for them. No edge goes into them yet.
    ///
    /// Once one does, call [`repair_ssa`](Self::repair_ssa) on each of the map's
    /// [`instructions`](ValueMap::instructions). Gives `None` for the entry block, and for code that
    /// holds a token, a block whose address is taken, an `indirectbr` or a `noduplicate` call.
    pub fn clone_blocks(&self, blocks: &[BasicBlock<'ir>]) -> Result<Option<ValueMap<'ir>>> {
        self.will_rearrange(self.holder_of_all(blocks)?, Changed::Anything)?;
        let mut is_done = false;
        let pairs = ffi::list(|all| {
            // SAFETY: the list is borrowed for the call.
            is_done = unsafe { ffi::passlink_clone_blocks(blocks.as_ptr(), blocks.len(), all) }
        });
        Ok(is_done.then(|| ValueMap::new(&pairs)))
    }
}
