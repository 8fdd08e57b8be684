//! Dominators and post-dominators.

use crate::{PassContext, ValueExt, ffi};
use inkwell::{basic_block::BasicBlock, values::InstructionValue};

/// A block or an instruction.
pub trait Site<'ir>: Copy {
    #[doc(hidden)]
    fn block(self) -> Option<BasicBlock<'ir>>;

    /// For two in one block.
    #[doc(hidden)]
    fn is_not_behind(self, other: Self) -> bool;
}

impl<'ir> Site<'ir> for BasicBlock<'ir> {
    fn block(self) -> Option<BasicBlock<'ir>> {
        Some(self)
    }

    fn is_not_behind(self, _: Self) -> bool {
        true
    }
}

impl<'ir> Site<'ir> for InstructionValue<'ir> {
    fn block(self) -> Option<BasicBlock<'ir>> {
        self.get_parent()
    }

    fn is_not_behind(self, other: Self) -> bool {
        !ffi::passlink_comes_before(other, self)
    }
}

impl<'ir> PassContext<'ir> {
    /// Whether every path from the function's entry to `b` passes `a`. Each site dominates itself,
    /// and nothing in another function.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     let [entry, then, join] = function.get_basic_blocks()[..] else { bail!("no triangle") };
    ///     assert!(cx.dominates(entry, join) && !cx.dominates(then, join));
    ///     assert!(cx.post_dominates(join, entry));
    ///
    ///     let shortcut = cx.split_edge(entry, join)?.context("an ordinary edge")?;
    ///     assert_eq!(cx.immediate_dominator(shortcut), Some(entry));
    ///     Ok(Changed::Anything)
    /// }
    /// # inventory::submit! { plugin!("my-dominance", Pass::function("my-dominance", run)) }
    /// # fn main() { passlink_testing::run("my-dominance", "define void @f(i1 %c) {
    /// #   br i1 %c, label %then, label %join
    /// #   then: br label %join
    /// #   join: ret void }").unwrap(); }
    /// ```
    pub fn dominates<S: Site<'ir>>(&self, a: S, b: S) -> bool {
        self.dominance(a, b, false).unwrap_or(false)
    }

    /// Whether every path from `b` to the function's end passes `a`. Only edges count as paths: a
    /// call in between may still throw or exit.
    pub fn post_dominates<S: Site<'ir>>(&self, a: S, b: S) -> bool {
        self.dominance(a, b, true).unwrap_or(false)
    }

    /// The nearest other block that dominates this one. The entry and unreachable blocks have none.
    pub fn immediate_dominator(&self, block: BasicBlock<'ir>) -> Option<BasicBlock<'ir>> {
        ffi::passlink_immediate_dominator(self.analyses_of(block)?, block, false)
    }

    /// The block itself, and then every reachable block that it dominates.
    pub fn dominated(&self, block: BasicBlock<'ir>) -> Vec<BasicBlock<'ir>> {
        let Some(analyses) = self.analyses_of(block) else { return Vec::new() };
        ffi::list(|all| ffi::passlink_dominated(analyses, block, all))
    }

    /// The nearest other block that post-dominates this one.
    pub fn immediate_post_dominator(&self, block: BasicBlock<'ir>) -> Option<BasicBlock<'ir>> {
        ffi::passlink_immediate_dominator(self.analyses_of(block)?, block, true)
    }

    fn dominance<S: Site<'ir>>(&self, a: S, b: S, post: bool) -> Option<bool> {
        let (upper, lower) = (a.block()?, b.block()?);
        Some(if upper.function()? != lower.function()? {
            false
        } else if upper != lower {
            ffi::passlink_dominates(self.analyses_of(upper)?, upper, lower, post)
        } else if post {
            b.is_not_behind(a)
        } else {
            a.is_not_behind(b)
        })
    }
}
