//! Replaces operands by plainer values.

use super::Subject;
use crate::{
    ir::{Anchor, Type, Value, ValueKind},
    plan::Plan,
};

pub fn to_zero(subject: &Subject) -> Plan {
    to_constant(subject, |of| Some(of.zero()), |operand| !operand.is_zero())
}

pub fn to_one(subject: &Subject) -> Plan {
    to_constant(subject, Type::one, |operand| !operand.is_zero())
}

pub fn to_nan(subject: &Subject) -> Plan {
    to_constant(subject, Type::nan, |operand| !operand.is_constant())
}

pub fn to_poison(subject: &Subject) -> Plan {
    if subject.is_run() {
        return Plan::nothing();
    }
    to_constant(subject, |of| Some(of.poison()), |operand| !operand.is_constant())
}

fn to_constant(
    subject: &Subject,
    constant: fn(Type) -> Option<Value>,
    is_plainer_than: fn(Value) -> bool,
) -> Plan {
    let sites = operands(subject.module.definitions()).filter_map(|(user, index)| {
        let old = user.operand(index);
        let new = constant(old.type_of()).filter(|&new| new != old && is_plainer_than(old))?;
        Some((user, (index, new)))
    });
    Plan::each_with(sites, |user, (index, new)| user.replace_operand(index, new))
}

/// Turns globals and constant expressions into parameters.
pub fn to_arguments(subject: &Subject) -> Plan {
    use ValueKind::*;
    let sites = operands(subject.open_functions()).filter(|(user, index)| {
        let kind = user.operand(*index).kind();
        matches!(
            kind,
            LLVMGlobalVariableValueKind | LLVMFunctionValueKind | LLVMConstantExprValueKind
        )
    });
    Plan::each_with(sites, |user, index| {
        // If the user is a recursive call, it is rebuilt with its function.
        let anchor = Anchor::new(user);
        let parameter = user.function().add_parameters(&[user.operand(index).type_of()])[0];
        anchor.get().inspect(|user| user.replace_operand(index, parameter));
    })
}

/// Lets an instruction's users skip it, for one of its operands or one of theirs.
pub fn skip(subject: &Subject) -> Plan {
    let used = subject.module.instructions().filter(|it| it.is_removable() && it.is_used());
    let sites = used.flat_map(|it| (0..sources(it).len()).map(move |index| (it, index)));
    Plan::each_with(sites, |it, index| {
        if let Some(&source) = sources(it).get(index) {
            it.replace(source);
        }
    })
}

/// The values of an instruction's own type that it is computed from, the nearest first.
fn sources(instruction: Value) -> Vec<Value> {
    let inputs = |user: Value| user.free_operands().map(move |index| user.operand(index));
    let further = inputs(instruction).filter_map(Value::as_instruction).flat_map(inputs);
    let mut sources = Vec::new();
    for source in inputs(instruction).chain(further) {
        let fits = source.type_of() == instruction.type_of() && source != instruction;
        if fits && !source.is_zero() && !sources.contains(&source) {
            sources.push(source);
        }
    }
    sources
}

fn operands(functions: impl Iterator<Item = Value>) -> impl Iterator<Item = (Value, u32)> {
    let users = functions.flat_map(Value::body);
    users.flat_map(|user| user.free_operands().map(move |index| (user, index)))
}
