//! Removes basic blocks.
//!
//! Passes ignore or delete code that cannot be reached, so the blocks that stay must not be cut
//! off. A chosen block on the shortest path to one of them is only emptied.

use super::{
    Subject,
    instructions::{StandIn, remove},
};
use crate::{ir::Value, plan::Plan};
use std::collections::HashSet;

pub fn to_arguments(subject: &Subject) -> Plan {
    plan(subject.open_functions(), StandIn::Argument)
}

pub fn to_zero(subject: &Subject) -> Plan {
    plan(subject.module.definitions(), StandIn::Zero)
}

pub fn unreachable(subject: &Subject) -> Plan {
    let blocks = subject.module.definitions().flat_map(Value::unreachable_blocks);
    Plan::together(blocks, |chosen| cut_out(chosen, StandIn::Zero))
}

pub fn merge(subject: &Subject) -> Plan {
    let can_merge = |block: &Value| {
        let predecessors: Vec<_> = block.users().filter_map(Value::as_instruction).collect();
        let only_leads_on = block.successors().len() == 1
            && block.instructions().all(|it| it.is_leading() || it.is_terminator());
        match predecessors[..] {
            [] => false,
            [only] => only_leads_on || only.block().successors().len() == 1,
            _ => only_leads_on,
        }
    };
    Plan::each(subject.module.blocks().filter(can_merge), Value::merge_block).if_smaller()
}

fn plan(functions: impl Iterator<Item = Value>, stand_in: StandIn) -> Plan {
    let functions = functions.filter(|it| it.blocks().nth(1).is_some());
    Plan::together(functions.flat_map(Value::blocks), move |chosen| cut_out(chosen, stand_in))
        .if_smaller()
}

fn cut_out(chosen: &[Value], stand_in: StandIn) {
    let groups: Vec<_> =
        chosen.chunk_by(|a, b| a.function_of_block() == b.function_of_block()).collect();
    for group in groups {
        let function = group[0].function_of_block();
        let staying = survivors(function, group);
        for block in function.blocks().filter(|block| staying.contains(block)) {
            if block.successors().iter().any(|next| !staying.contains(next)) {
                block.retain_successors(|next| staying.contains(&next));
            }
        }
        let (emptied, doomed): (Vec<Value>, Vec<_>) =
            group.iter().partition(|block| staying.contains(block));
        Value::erase_blocks(&doomed);
        let contents = emptied.into_iter().flat_map(Value::instructions);
        remove(&contents.filter(|it| it.is_removable()).collect::<Vec<_>>(), stand_in);
    }
}

/// The blocks that were not chosen, and those that they cannot do without.
fn survivors(function: Value, chosen: &[Value]) -> HashSet<Value> {
    let (chosen, paths): (HashSet<_>, _) = (chosen.iter().collect(), function.reachable_blocks());
    let mut needed: Vec<_> = function.blocks().filter(|block| !chosen.contains(block)).collect();
    needed.extend(function.entry());
    let mut survivors = HashSet::new();
    while let Some(block) = needed.pop() {
        if survivors.insert(block) {
            needed.extend(paths.get(&block).copied().flatten());
            needed.extend(block.fixed_successors());
        }
    }
    survivors
}
