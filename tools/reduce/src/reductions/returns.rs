//! Changes what a function returns, so that less of it is needed to keep a value alive.

use super::{Subject, arguments::can_reshape};
use crate::{
    edits::{erase, is_leading, retain_targets, set_result},
    module::{Cx, Function, Instruction, Value},
    plan::Plan,
};
use passlink::prelude::*;

/// Returns an instruction's value as soon as it is there.
pub fn instructions(subject: &Subject) -> Plan {
    let has_sequel = |it: &Instruction| {
        it.get_next_instruction()
            .is_some_and(|next| !next.is_terminator() || !next.targets().is_empty())
    };
    plan(functions(subject).flat_map(Function::instructions).filter(has_sequel).map(Value::from))
}

/// Returns a parameter in place of doing anything.
pub fn arguments(subject: &Subject) -> Plan {
    plan(functions(subject).flat_map(Function::parameters).map(Value::from))
}

pub fn nothing(subject: &Subject) -> Plan {
    let returning = functions(subject).filter(|it| it.return_type() != Type::Void);
    Plan::each(returning, |cx, function| set_result(cx, function, Type::Void).map(drop))
}

fn plan(values: impl Iterator<Item = Value>) -> Plan {
    Plan::each(values.filter(|it| it.type_of().basic().is_some()), return_early)
        .one_by_one()
        .if_smaller()
}

fn functions(subject: &Subject) -> impl Iterator<Item = Function> {
    subject.module.definitions().filter(|&function| can_reshape(subject, function))
}

/// Ends a block right after `value` is defined.
fn return_early(cx: &Cx, value: Value) -> Result<()> {
    let tracked = Tracked::new(value);
    let function = set_result(cx, value.function().context("it is erased")?, value.type_of())?;
    let value = tracked.get().context("it was a call of its own function")?;
    let own = value.instruction().and_then(Instruction::get_parent);
    let block = own.or(function.get_first_basic_block()).context("no body")?;
    retain_targets(cx, block, |_| false)?;
    cx.erase_unreachable(function)?;
    let mut sequel =
        block.instructions().rev().take_while(|&it| value != it.into() && !is_leading(it));
    let end = sequel.next().context("no terminator")?;
    sequel.try_for_each(|it| erase(cx, it))?;
    cx.set_operand(end, 0, value)
}
