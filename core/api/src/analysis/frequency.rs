//! How often blocks run.

use crate::{PassContext, ffi};
use inkwell::basic_block::BasicBlock;

impl<'ir> PassContext<'ir> {
    /// How often the block runs for each call of its function: from the profile if there is one,
    /// else LLVM's estimate.
    pub fn frequency(&self, block: BasicBlock<'ir>) -> f64 {
        self.analyses_of(block).map_or(0.0, |analyses| ffi::passlink_frequency(analyses, block))
    }

    /// How often the block ran in the profile that the build uses.
    pub fn profile_count(&self, block: BasicBlock<'ir>) -> Option<u64> {
        let mut count = 0;
        ffi::passlink_profile_count(self.analyses_of(block)?, block, &mut count).then_some(count)
    }
}
