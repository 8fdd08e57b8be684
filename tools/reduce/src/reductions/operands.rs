//! Replaces operands by plainer values.

use super::Subject;
use crate::{
    edits::{add_parameters, free_operands, is_removable},
    module::{Function, Instruction, Value},
    plan::Plan,
};
use passlink::prelude::{inkwell::types::BasicTypeEnum, *};

pub fn to_zero(subject: &Subject) -> Plan {
    to_constant(subject, Type::zero, |operand| !operand.is_zero())
}

pub fn to_one(subject: &Subject) -> Plan {
    to_constant(subject, |of| of.int(1).or_else(|| of.float(1.0)), |operand| !operand.is_zero())
}

pub fn to_nan(subject: &Subject) -> Plan {
    to_constant(subject, |of| of.float(f64::NAN), |operand| !operand.is_constant_value())
}

pub fn to_poison(subject: &Subject) -> Plan {
    if subject.is_run() {
        return Plan::nothing();
    }
    to_constant(subject, Type::poison, |operand| !operand.is_constant_value())
}

fn to_constant(
    subject: &Subject,
    constant: fn(Type<'static>) -> Option<Value>,
    is_plainer_than: fn(Value) -> bool,
) -> Plan {
    let sites = operands(subject.module.definitions()).filter_map(|(user, index, old)| {
        let new = constant(old.type_of()).filter(|&new| new != old && is_plainer_than(old))?;
        Some((user, (index, new)))
    });
    Plan::each_with(sites, |cx, user, (index, new)| cx.set_operand(user, index, new))
}

/// Turns globals and constant expressions into parameters.
pub fn to_arguments(subject: &Subject) -> Plan {
    let sites = operands(subject.open_functions()).filter_map(|(user, index, old)| {
        let is_address = matches!(old.kind(), Kind::Variable | Kind::Function | Kind::Expression);
        Some((user, (index, old.type_of().basic().filter(|_| is_address)?)))
    });
    Plan::each_with(sites, |cx, user, (index, of): (_, BasicTypeEnum)| {
        // If the user is a recursive call, it is rebuilt with its function.
        let tracked = Tracked::new(user);
        let added = add_parameters(cx, user.function().context("it is erased")?, &[of])?;
        cx.set_operand(tracked.get().context("it is erased")?, index, added[0])
    })
}

/// Lets an instruction's users skip it, for one of its operands or one of theirs.
pub fn skip(subject: &Subject) -> Plan {
    let used = subject.module.instructions().filter(|&it| is_removable(it) && it.is_used());
    let sites = used.flat_map(|it| (0..sources(it).len()).map(move |index| (it, index)));
    Plan::each_with(sites, |cx, it, index| {
        cx.replace(it, *sources(it).get(index).context("no longer")?)
    })
}

/// The values of an instruction's own type that it is computed from, the nearest first.
fn sources(instruction: Instruction) -> Vec<Value> {
    let inputs = |user| free_operands(user).map(|(_, operand)| operand);
    let further = inputs(instruction).filter_map(ValueExt::instruction).flat_map(inputs);
    let mut sources = Vec::new();
    for source in inputs(instruction).chain(further) {
        let fits = source.has_type_of(instruction) && source != instruction.into();
        if fits && !source.is_zero() && !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

fn operands(
    functions: impl Iterator<Item = Function>,
) -> impl Iterator<Item = (Instruction, u32, Value)> {
    let users = functions.flat_map(Function::instructions);
    users.flat_map(|user| free_operands(user).map(move |(index, operand)| (user, index, operand)))
}
