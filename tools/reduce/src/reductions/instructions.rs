//! Removes, simplifies and moves instructions.

use super::Subject;
use crate::{
    ir::{Anchor, Opcode, Value},
    plan::Plan,
};
use std::collections::HashSet;

/// What the users of a removed instruction get in its place.
#[derive(Clone, Copy, PartialEq)]
pub enum StandIn {
    /// A new parameter. The optimizer knows nothing of it, so the users are not folded away, and
    /// far more removals are accepted than with a constant.
    Argument,
    Zero,
}

pub fn to_arguments(subject: &Subject) -> Plan {
    plan(subject.open_functions(), StandIn::Argument)
}

pub fn to_zero(subject: &Subject) -> Plan {
    plan(subject.module.definitions(), StandIn::Zero)
}

fn plan(functions: impl Iterator<Item = Value>, stand_in: StandIn) -> Plan {
    let removable = functions.flat_map(Value::body).filter(|it| it.is_removable());
    Plan::together(removable, move |chosen| remove(chosen, stand_in))
}

pub fn remove(instructions: &[Value], stand_in: StandIn) {
    let doomed: HashSet<_> = instructions.iter().collect();
    let is_missed = |it: Value| {
        stand_in == StandIn::Argument
            && it.type_of().is_plain()
            && it.users().any(|user| !doomed.contains(&user))
    };
    // A function that gets new parameters has its calls rebuilt, and some of those are doomed.
    let missed: Vec<_> = instructions.iter().copied().filter(|&it| is_missed(it)).collect();
    let groups = missed.chunk_by(|a, b| a.function() == b.function());
    let groups: Vec<Vec<_>> =
        groups.map(|it| it.iter().copied().map(Anchor::new).collect()).collect();
    let unmissed: Vec<_> = instructions.iter().copied().filter(|&it| !is_missed(it)).collect();
    unmissed.into_iter().for_each(Value::erase);
    for group in groups {
        let values = || group.iter().filter_map(Anchor::get);
        let types: Vec<_> = values().map(Value::type_of).collect();
        let function = values().next().expect("a group is not empty").function();
        let parameters = function.add_parameters(&types);
        values().zip(parameters).for_each(|(value, parameter)| value.replace(parameter));
    }
}

/// Replaces an instruction by the value that LLVM knows it to have.
pub fn simplify(subject: &Subject) -> Plan {
    let simpler = |it: Value| it.simplified().filter(|&value| value != it && it.is_removable());
    Plan::each(subject.module.instructions().filter(|&it| simpler(it).is_some()), move |it| {
        if let Some(value) = simpler(it) {
            it.replace(value);
        }
    })
}

/// Unlike LLVM's pass, this can leave in memory the one variable that has to stay there.
pub fn promote(subject: &Subject) -> Plan {
    let allocas = subject.module.instructions().filter(|it| it.opcode() == Opcode::LLVMAlloca);
    Plan::each(allocas, Value::promote).if_smaller()
}

/// Moves an instruction down to its only user, which may leave its own block empty.
pub fn sink(subject: &Subject) -> Plan {
    let target = |it: Value| match it.users().collect::<Vec<_>>()[..] {
        [user] if user.block() != it.block() && !user.is_leading() => Some(user),
        _ => None,
    };
    let movable = subject.module.instructions().filter(|it| it.is_removable() && !it.is_leading());
    Plan::each(movable.filter(|&it| target(it).is_some()), move |it| {
        if let Some(user) = target(it) {
            it.move_before(user);
        }
    })
}
