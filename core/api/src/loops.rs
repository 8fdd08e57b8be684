//! Natural loops.

use crate::{BlockExt, FunctionExt, PassContext, Value, ValueExt, ffi};
use inkwell::{basic_block::BasicBlock, values::FunctionValue};
use std::iter;

/// A natural loop. It is known by its header, so it stays good through edits; if the header no
/// longer heads a loop, it has no blocks.
///
/// ```
/// # use passlink::prelude::*;
/// fn run(natural_loop: Loop, cx: &PassContext) -> Result<Changed> {
///     assert_eq!(natural_loop.header().name(), "again");
///     assert_eq!(natural_loop.depth(cx), 1);
///     assert_eq!(natural_loop.trip_count(cx), Some(10));
///     Ok(Changed::Nothing)
/// }
/// # inventory::submit! { plugin!("my-loops", Pass::loops("my-loops", run)) }
/// # fn main() { passlink_testing::run("my-loops", "define void @f() {
/// #   entry: br label %again
/// #   again: %i = phi i32 [0, %entry], [%next, %again]
/// #   %next = add i32 %i, 1
/// #   %more = icmp ult i32 %next, 10
/// #   br i1 %more, label %again, label %done
/// #   done: ret void }").unwrap(); }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop<'ir> {
    header: BasicBlock<'ir>,
}

impl<'ir> Loop<'ir> {
    pub(crate) fn with_header(header: BasicBlock<'ir>) -> Self {
        Self { header }
    }

    /// The block through which the loop is entered.
    pub fn header(self) -> BasicBlock<'ir> {
        self.header
    }

    /// Its blocks, the header first, those of inner loops included.
    pub fn blocks(self, cx: &PassContext<'ir>) -> Vec<BasicBlock<'ir>> {
        let Some(analyses) = cx.analyses_of(self.header) else { return Vec::new() };
        ffi::list(|all| ffi::passlink_loop_blocks(analyses, self.header, all))
    }

    /// Whether the block is one of [`blocks`](Self::blocks).
    pub fn contains(self, block: BasicBlock<'ir>, cx: &PassContext<'ir>) -> bool {
        iter::successors(cx.loop_of(block), |inner| inner.parent(cx)).any(|outer| outer == self)
    }

    /// Whether the value is computed outside it. [`Scev::is_invariant`](crate::Scev::is_invariant)
    /// also sees through arithmetic inside it.
    pub fn is_invariant(self, value: impl Into<Value<'ir>>, cx: &PassContext<'ir>) -> bool {
        let block = value.into().instruction().and_then(|it| it.get_parent());
        !block.is_some_and(|block| self.contains(block, cx))
    }

    /// The only block that enters the loop, if it goes nowhere else.
    pub fn preheader(self, cx: &PassContext<'ir>) -> Option<BasicBlock<'ir>> {
        ffi::passlink_loop_preheader(cx.analyses_of(self.header)?, self.header)
    }

    /// Its blocks that go back to the header.
    pub fn latches(self, cx: &PassContext<'ir>) -> Vec<BasicBlock<'ir>> {
        let mut blocks = self.header.predecessors();
        blocks.retain(|&block| self.contains(block, cx));
        blocks
    }

    /// Its blocks that go to a block outside.
    pub fn exiting_blocks(self, cx: &PassContext<'ir>) -> Vec<BasicBlock<'ir>> {
        let mut blocks = self.blocks(cx);
        blocks.retain(|block| block.successors().into_iter().any(|to| !self.contains(to, cx)));
        blocks
    }

    /// The blocks outside that it goes to, each once.
    pub fn exits(self, cx: &PassContext<'ir>) -> Vec<BasicBlock<'ir>> {
        let Some(analyses) = cx.analyses_of(self.header) else { return Vec::new() };
        ffi::list(|all| ffi::passlink_loop_exits(analyses, self.header, all))
    }

    /// The loop around it.
    pub fn parent(self, cx: &PassContext<'ir>) -> Option<Self> {
        ffi::passlink_loop_parent(cx.analyses_of(self.header)?, self.header).map(Self::with_header)
    }

    /// 1 for an outermost loop.
    pub fn depth(self, cx: &PassContext<'ir>) -> usize {
        iter::successors(Some(self), |inner| inner.parent(cx)).count()
    }

    /// How often the header runs each time that the loop is entered, if that is a 32-bit constant.
    pub fn trip_count(self, cx: &PassContext<'ir>) -> Option<u32> {
        self.trips(cx, false)
    }

    /// An upper bound on that number, if there is one in 32 bits.
    pub fn max_trip_count(self, cx: &PassContext<'ir>) -> Option<u32> {
        self.trips(cx, true)
    }

    fn trips(self, cx: &PassContext<'ir>, maximum: bool) -> Option<u32> {
        let count = ffi::passlink_trip_count(cx.analyses_of(self.header)?, self.header, maximum);
        (count != 0).then_some(count)
    }
}

impl<'ir> PassContext<'ir> {
    /// All the loops of a function, each before its inner loops.
    pub fn loops(&self, function: FunctionValue<'ir>) -> Vec<Loop<'ir>> {
        if !function.has_body() {
            return Vec::new();
        }
        let headers = ffi::list(|all| ffi::passlink_loops(self.analyses(function), function, all));
        headers.into_iter().map(Loop::with_header).collect()
    }

    /// The innermost loop that holds the block.
    pub fn loop_of(&self, block: BasicBlock<'ir>) -> Option<Loop<'ir>> {
        ffi::passlink_loop_of(self.analyses_of(block)?, block).map(Loop::with_header)
    }
}
