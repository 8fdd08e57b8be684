//! Removes, simplifies and moves instructions.

use super::Subject;
use crate::{
    edits::{add_parameters, erase, is_leading, is_removable},
    module::{Cx, Function, Instruction},
    plan::Plan,
};
use passlink::prelude::*;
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

fn plan(functions: impl Iterator<Item = Function>, stand_in: StandIn) -> Plan {
    let removable = functions.flat_map(Function::instructions).filter(|&it| is_removable(it));
    Plan::together(removable, move |cx, chosen| remove(cx, chosen, stand_in))
}

pub fn remove(cx: &Cx, instructions: &[Instruction], stand_in: StandIn) {
    let doomed: HashSet<_> =
        instructions.iter().filter(|_| stand_in == StandIn::Argument).collect();
    let is_missed = |it: &Instruction| {
        stand_in == StandIn::Argument
            && it.users().iter().any(|user| !doomed.contains(user))
            && it.type_of().basic().is_some()
    };
    let (missed, unmissed): (Vec<_>, Vec<_>) = instructions.iter().copied().partition(is_missed);
    // A function that gets new parameters has its calls rebuilt, and some of those are doomed.
    let groups = missed.chunk_by(|a, b| a.function() == b.function());
    let groups: Vec<Vec<_>> =
        groups.map(|it| it.iter().copied().map(Tracked::new).collect()).collect();
    unmissed.into_iter().for_each(|it| _ = erase(cx, it));
    groups.iter().for_each(|group| _ = replace_by_parameters(cx, group));
}

fn replace_by_parameters(cx: &Cx, group: &[Tracked<Instruction>]) -> Result<()> {
    let values = || group.iter().filter_map(Tracked::get);
    let types: Vec<_> = values().filter_map(|it| it.type_of().basic()).collect();
    let function = values().next().and_then(ValueExt::function).context("none is left")?;
    let parameters = add_parameters(cx, function, &types)?;
    values().zip(parameters).try_for_each(|(value, parameter)| cx.replace(value, parameter))
}

/// Replaces an instruction by the value that LLVM knows it to have.
pub fn simplify(subject: &Subject) -> Plan {
    let simpler = |cx: &Cx, it| cx.simplified(it).filter(|_| is_removable(it));
    let sites = subject.ask(|cx| {
        subject.module.instructions().filter(|&it| simpler(cx, it).is_some()).collect::<Vec<_>>()
    });
    Plan::each(sites.into_iter(), move |cx, it| {
        cx.replace(it, simpler(cx, it).context("no longer")?)
    })
}

/// Unlike LLVM's pass, this can leave in memory the one variable that has to stay there.
pub fn promote(subject: &Subject) -> Plan {
    let allocas =
        subject.module.instructions().filter(|it| it.get_opcode() == InstructionOpcode::Alloca);
    Plan::each(allocas, |cx, alloca| cx.promote(&[alloca])).if_smaller()
}

/// Moves an instruction down to its only user, which may leave its own block empty.
pub fn sink(subject: &Subject) -> Plan {
    let target = |it: Instruction| match it.users()[..] {
        [user] if user.get_parent() != it.get_parent() => user.before(),
        _ => None,
    };
    let movable = subject.module.instructions().filter(|&it| is_removable(it) && !is_leading(it));
    Plan::each(movable.filter(|&it| target(it).is_some()), move |cx, it| {
        cx.move_to(it, target(it).context("no longer")?)
    })
}
