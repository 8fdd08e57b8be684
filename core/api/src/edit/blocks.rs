//! Blocks and the edges between them.

use crate::{
    BlockExt, Changed, ConstantExt, FunctionExt, InstructionExt, Kind, PassContext, Position,
    Shape, ShapeExt, ValueExt, ffi,
};
use anyhow::{Context, Result, bail, ensure};
use inkwell::{
    basic_block::BasicBlock,
    builder::Builder,
    values::{FunctionValue, InstructionOpcode, InstructionValue},
};
use std::collections::{HashSet, hash_map::Entry};

impl<'ir> PassContext<'ir> {
    /// Adds a block that holds only `unreachable`, behind the others. The first block makes a
    /// declaration into a definition.
    pub fn add_block(&self, function: FunctionValue<'ir>, name: &str) -> Result<BasicBlock<'ir>> {
        self.will_change(function, Changed::Anything)?;
        let context = self.state().module.get_context();
        let (block, builder) =
            (context.append_basic_block(function, name), context.create_builder());
        builder.position_at_end(block);
        builder.build_unreachable()?;
        Ok(block)
    }

    /// Ends the block with what `build` builds, which is straight-line code and then a terminator.
    ///
    /// PHIs lose their entries for the edges that go. For each new edge into a PHI, the pass must
    /// call [`set_incoming`](Self::set_incoming) before it returns.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// /// Swaps the two ways of each branch.
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     for last in function.get_basic_block_iter().filter_map(|it| it.get_terminator()) {
    ///         let Shape::Branch(condition, then, otherwise) = last.shape() else { continue };
    ///         cx.set_terminator(last.get_parent().context("no block")?, |b| {
    ///             let opposite = b.build_not(condition.to::<IntValue>().context("no i1")?, "")?;
    ///             Ok(b.build_conditional_branch(opposite, otherwise, then)?)
    ///         })?;
    ///     }
    ///     Ok(Changed::Nothing)
    /// }
    /// # inventory::submit! { plugin!("my-swap", Pass::function("my-swap", run)) }
    /// # fn main() {
    /// # let ir = passlink_testing::run("my-swap", "define void @f(i1 %c) {
    /// #   br i1 %c, label %a, label %b
    /// #   a: ret void
    /// #   b: ret void }").unwrap();
    /// # assert!(ir.contains("br i1 %1, label %b, label %a"), "{ir}");
    /// # }
    /// ```
    pub fn set_terminator<T>(
        &self,
        block: BasicBlock<'ir>,
        build: impl FnOnce(&Builder<'ir>) -> Result<T>,
    ) -> Result<T> {
        let (old, function) = self.terminator_of(block)?;
        ensure!(
            old.before().is_some() && !old.is_used(),
            "cannot replace {}: its block or a user needs it",
            old.as_value()
        );
        let graveyard = self.will_rearrange(function, Changed::Anything)?;
        let built = self.build_before(old, function, old, build)?;
        let new = old.get_previous_instruction().filter(|new| new.is_terminator());
        let new = new.context("the code for `set_terminator` does not end in a terminator")?;
        self.changed(function, Changed::Anything);
        new.targets().into_iter().try_for_each(|to| self.check_target(to, function))?;
        self.await_values(
            block,
            ffi::list(|phis| ffi::passlink_replace_terminator(graveyard, old, phis)),
        );
        Ok(built)
    }

    /// Makes all the edges from `from` to `old` go to `new`. PHIs are treated as by
    /// [`set_terminator`](Self::set_terminator).
    pub fn redirect(
        &self,
        from: BasicBlock<'ir>,
        old: BasicBlock<'ir>,
        new: BasicBlock<'ir>,
    ) -> Result<()> {
        let (last, function) = self.terminator_of(from)?;
        ensure!(ffi::passlink_has_edge(from, old), "there is no edge between these blocks");
        self.check_target(new, function)?;
        ensure!(
            is_pad(old) == is_pad(new) && last.get_opcode() != InstructionOpcode::IndirectBr,
            "{} cannot go to {}",
            last.as_value(),
            new.as_value()
        );
        self.will_rearrange(function, Changed::Anything)?;
        self.state().edits.normal_edges.borrow_mut().remove(&last);
        self.await_values(from, ffi::list(|phis| ffi::passlink_redirect(from, old, new, phis)));
        Ok(())
    }

    /// Turns a branch or switch on a constant into a jump. Returns whether it was one.
    pub fn fold_terminator(&self, block: BasicBlock<'ir>) -> Result<bool> {
        let (last, _) = self.terminator_of(block)?;
        let to =
            match last.shape() {
                Shape::Branch(on, then, otherwise) if on.kind() == Kind::Integer => {
                    if on.is_zero() { otherwise } else { then }
                }
                Shape::Switch(on, default) if on.kind() == Kind::Integer => {
                    let taken = last.cases().into_iter().find(|(case, _)| case.as_value() == on);
                    taken.map_or(default, |(_, to)| to)
                }
                _ => return Ok(false),
            };
        self.set_terminator(block, |builder| Ok(builder.build_unconditional_branch(to)?))?;
        Ok(true)
    }

    /// Moves everything behind `position` to a new block, and returns that block. The entry block
    /// keeps its allocas. The cost is that of the moved part, so split a long block from its end.
    pub fn split_block(&self, position: Position<'ir>) -> Result<BasicBlock<'ir>> {
        let (anchor, function) = position.resolve(self)?;
        self.will_rearrange(function, Changed::Anything)?;
        Ok(ffi::passlink_split_block(anchor))
    }

    /// Puts a new block on the way from `from` to `to`, for all the edges between them.
    ///
    /// Gives `None` where no block can stand: before an exception pad, behind an `indirectbr`, where
    /// a coroutine suspends, and in a `naked` function.
    pub fn split_edge(
        &self,
        from: BasicBlock<'ir>,
        to: BasicBlock<'ir>,
    ) -> Result<Option<BasicBlock<'ir>>> {
        let function = from.function().filter(|_| ffi::passlink_has_edge(from, to));
        let function = function.context("there is no edge between these blocks")?;
        if ffi::passlink_is_naked(function) {
            return Ok(None);
        }
        self.will_rearrange(function, Changed::Anything)?;
        Ok(ffi::passlink_split_edge(from, to))
    }

    /// The end of the block on the normal edge of an `invoke` or `callbr`, made on first use.
    pub(crate) fn on_normal_edge(
        &self,
        call: InstructionValue<'ir>,
        function: FunctionValue<'ir>,
    ) -> Result<InstructionValue<'ir>> {
        match self.state().edits.normal_edges.borrow_mut().entry(call) {
            Entry::Occupied(made) if !made.get().is_erased() => Ok(*made.get()),
            missing => {
                self.will_change(function, Changed::Anything)?;
                Ok(*missing.insert_entry(ffi::passlink_split_normal_edge(call)).get())
            }
        }
    }

    /// Moves a block's code to the end of the block before it, and erases it. That works if the one
    /// edge into it is a plain jump and its address is not taken. Returns whether it did.
    pub fn merge_block(&self, block: BasicBlock<'ir>) -> Result<bool> {
        let function = self.holder(block)?;
        let [only] = block.uses()[..] else { return Ok(false) };
        let jump = only.user.instruction().filter(|it| matches!(it.shape(), Shape::Jump(_)));
        if jump.is_none_or(|jump| jump.get_parent() == Some(block)) {
            return Ok(false);
        }
        ffi::passlink_merge_block(self.will_rearrange(function, Changed::Anything)?, block);
        Ok(true)
    }

    /// Erases blocks that no other block goes to. What used their results gets poison.
    pub fn erase_blocks(&self, blocks: &[BasicBlock<'ir>]) -> Result<()> {
        if blocks.is_empty() {
            return Ok(());
        }
        let (function, doomed) =
            (self.holder_of_all(blocks)?, blocks.iter().collect::<HashSet<_>>());
        for &block in blocks {
            ensure!(
                !is_entry(block) && block.predecessors().iter().all(|from| doomed.contains(from)),
                "cannot erase {}: code that stays goes to it",
                block.as_value()
            );
        }
        let graveyard = self.will_rearrange(function, Changed::Anything)?;
        // SAFETY: the list is borrowed for the call.
        unsafe { ffi::passlink_erase_blocks(graveyard, blocks.as_ptr(), blocks.len()) };
        Ok(())
    }

    /// Erases the blocks that the entry does not lead to.
    pub fn erase_unreachable(&self, function: FunctionValue<'ir>) -> Result<()> {
        self.erase_blocks(&function.unreachable_blocks())
    }

    fn terminator_of(
        &self,
        block: BasicBlock<'ir>,
    ) -> Result<(InstructionValue<'ir>, FunctionValue<'ir>)> {
        let function = self.holder(block)?;
        match block.get_terminator() {
            Some(last) => Ok((last, function)),
            None => bail!("{} has no terminator: make blocks with `add_block`", block.as_value()),
        }
    }

    fn check_target(&self, block: BasicBlock<'ir>, function: FunctionValue<'ir>) -> Result<()> {
        self.check_visible(block, function)?;
        ensure!(!is_entry(block), "no edge may go to the entry block of {}", function.name());
        Ok(())
    }

    fn await_values(&self, from: BasicBlock<'ir>, phis: Vec<InstructionValue<'ir>>) {
        self.state().edits.unset.borrow_mut().extend(phis.into_iter().map(|phi| (phi, from)));
    }
}

fn is_entry(block: BasicBlock) -> bool {
    block.get_previous_basic_block().is_none()
}

fn is_pad(block: BasicBlock) -> bool {
    let first =
        block.phis().pop().map_or(block.get_first_instruction(), |phi| phi.get_next_instruction());
    first.is_some_and(InstructionExt::is_pad)
}
