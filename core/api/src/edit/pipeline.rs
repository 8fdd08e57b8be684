//! LLVM's own passes, as a step of ours.

use crate::{
    Changed, FunctionExt, PassContext, ValueExt,
    bytes::{Buffer, Bytes},
    ffi, verify,
};
use anyhow::{Context, Result, ensure};
use inkwell::values::FunctionValue;

impl<'ir> PassContext<'ir> {
    /// Runs function passes, written as for `opt -passes=`, on one function. As in any pipeline,
    /// LLVM skips its optimizations on an `optnone` function.
    ///
    /// They work on a copy of the body, so every block and instruction from before counts as erased.
    /// Walk the function again, or hold what you need in a [`Tracked`](crate::Tracked).
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     let exit = function.instructions().last().context("no body")?;
    ///     let tracked = Tracked::new(exit);
    ///     cx.run_passes(function, "instcombine")?;
    ///     assert!(exit.is_erased());
    ///     assert_eq!(tracked.get().and_then(|exit| exit.operand(0)?.as_int()), Some(0));
    ///     Ok(Changed::Nothing)
    /// }
    /// # inventory::submit! { plugin!("my-passes", Pass::function("my-passes", run)) }
    /// # fn main() { passlink_testing::run("my-passes", "define i8 @f(i8 %x) {
    /// #   %y = sub i8 %x, %x
    /// #   ret i8 %y }").unwrap(); }
    /// ```
    pub fn run_passes(&self, function: FunctionValue<'ir>, pipeline: &str) -> Result<()> {
        ensure!(function.has_body(), "cannot run passes on {}, which has no body", function.name());
        let graveyard = self.will_rearrange(function, Changed::Anything)?;
        self.check_phis()?;
        // LLVM's passes trust their input, and would crash far from the cause.
        verify::function(function).context("cannot run passes on invalid IR")?;
        // They may mark calls again.
        self.state().edits.exposed.borrow_mut().remove(&function);
        let text = Bytes::new(pipeline);
        // SAFETY: the target is null, or the pipeline's for as long as the context lives.
        Buffer::complaint(|error| unsafe {
            ffi::passlink_run_passes(graveyard, self.raw.target, function, text, error);
        })
        .with_context(|| format!("cannot run '{pipeline}'"))
    }
}
