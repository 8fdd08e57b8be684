//! Places where code may go.

use crate::{BlockExt, InstructionExt, PassContext, ValueExt, ffi};
use anyhow::{Context, Result};
use inkwell::{
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionOpcode, InstructionValue},
};

/// A place where new code leaves the IR valid, for [`PassContext::insert`].
///
/// Get one from [`entry`](crate::FunctionExt::entry), [`exits`](crate::FunctionExt::exits),
/// [`start`](BlockExt::start), [`end`](BlockExt::end), [`before`](InstructionExt::before) or
/// [`after`](InstructionExt::after). Code that is inserted at one position several times runs in
/// that order. A position follows the instruction behind it through splits, and is lost with it.
#[derive(Clone, Copy)]
pub struct Position<'ir> {
    /// The instruction that the code precedes. With none, the code goes on the normal edge of
    /// `subject`, which needs a block first.
    anchor: Option<InstructionValue<'ir>>,
    subject: InstructionValue<'ir>,
}

impl<'ir> Position<'ir> {
    pub(crate) fn before(subject: InstructionValue<'ir>) -> Option<Self> {
        (takes_code(subject) && ffi::passlink_may_precede(subject))
            .then_some(Self { anchor: Some(subject), subject })
    }

    pub(crate) fn after(subject: InstructionValue<'ir>) -> Option<Self> {
        let block = subject.get_parent().filter(|_| takes_code(subject))?;
        let next = if subject.is_terminator() {
            let normal = normal_successor(subject)?;
            if !has_one_way_in(normal) {
                return Some(Self { anchor: None, subject });
            }
            normal.start()
        } else if matches!(subject.get_opcode(), InstructionOpcode::Phi) {
            block.start()
        } else {
            subject.get_next_instruction()?.before()
        };
        Some(Self { subject, ..next? })
    }

    /// The instruction that this place was found from, such as the `ret` of an exit. New code gets
    /// its debug location.
    pub fn instruction(self) -> InstructionValue<'ir> {
        self.subject
    }

    pub(crate) fn moved_before(self, anchor: InstructionValue<'ir>) -> Self {
        Self { anchor: Some(anchor), ..self }
    }

    /// The instruction that new code precedes, and its function.
    pub(crate) fn resolve(
        self,
        cx: &PassContext<'ir>,
    ) -> Result<(InstructionValue<'ir>, FunctionValue<'ir>)> {
        let known = self.anchor.unwrap_or(self.subject);
        let function = known.function().context("the instruction at this position was erased")?;
        Ok((self.anchor.map_or_else(|| cx.on_normal_edge(self.subject, function), Ok)?, function))
    }
}

fn takes_code(instruction: InstructionValue) -> bool {
    instruction.function().is_some_and(|function| !ffi::passlink_is_naked(function))
}

fn normal_successor(terminator: InstructionValue<'_>) -> Option<BasicBlock<'_>> {
    terminator.get_parent().filter(|_| terminator.is_call())?.successors().first().copied()
}

/// Counts edges, since a `callbr` may go to one block in several ways.
fn has_one_way_in(block: BasicBlock) -> bool {
    block.get_first_use().is_some_and(|only| only.get_next_use().is_none())
}
