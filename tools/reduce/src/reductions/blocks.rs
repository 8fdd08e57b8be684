//! Removes basic blocks.
//!
//! Passes ignore or delete code that cannot be reached, so the blocks that stay must not be cut
//! off. A chosen block on the shortest path to one of them is only emptied.

use super::{
    Subject,
    instructions::{StandIn, remove},
};
use crate::{
    edits::{fixed_targets, is_leading, is_removable, retain_targets, targets},
    module::{Block, Cx, Function},
    plan::Plan,
};
use passlink::prelude::*;
use std::collections::{HashMap, HashSet, VecDeque, hash_map::Entry};

unsafe extern "C" {
    fn passlink_reduce_bypass_block(block: Block);
}

pub fn to_arguments(subject: &Subject) -> Plan {
    plan(subject.open_functions(), StandIn::Argument)
}

pub fn to_zero(subject: &Subject) -> Plan {
    plan(subject.module.definitions(), StandIn::Zero)
}

pub fn unreachable(subject: &Subject) -> Plan {
    let blocks = subject.module.definitions().flat_map(Function::unreachable_blocks);
    Plan::together(blocks, |cx, chosen| cut_out(cx, chosen, StandIn::Zero))
}

/// Merges a block into its only predecessor, or an empty one into its only successor.
pub fn merge(subject: &Subject) -> Plan {
    let can_merge = |&block: &Block| {
        let only_leads_on = targets(block).len() == 1
            && block.instructions().all(|it| is_leading(it) || it.is_terminator());
        match block.predecessors()[..] {
            [] => false,
            [only] => only_leads_on || targets(only).len() == 1,
            _ => only_leads_on,
        }
    };
    let merge = |cx: &Cx, block| {
        if !cx.merge_block(block)? {
            // SAFETY: every handle of what this may free is a tracked one.
            unsafe { passlink_reduce_bypass_block(block) };
        }
        Ok(())
    };
    Plan::each(subject.module.blocks().filter(can_merge), merge).if_smaller()
}

fn plan(functions: impl Iterator<Item = Function>, stand_in: StandIn) -> Plan {
    let functions = functions.filter(|it| it.get_basic_block_iter().nth(1).is_some());
    let blocks = functions.flat_map(Function::get_basic_block_iter);
    Plan::together(blocks, move |cx, chosen| cut_out(cx, chosen, stand_in)).if_smaller()
}

fn cut_out(cx: &Cx, chosen: &[Block], stand_in: StandIn) {
    let groups: Vec<_> = chosen.chunk_by(|a, b| a.function() == b.function()).collect();
    groups.into_iter().for_each(|group| _ = cut_out_of_one(cx, group, stand_in));
}

fn cut_out_of_one(cx: &Cx, chosen: &[Block], stand_in: StandIn) -> Result<()> {
    let function = chosen[0].function().context("it is erased")?;
    let staying = survivors(function, chosen);
    for block in function.get_basic_block_iter().filter(|block| staying.contains(block)) {
        if targets(block).iter().any(|next| !staying.contains(next)) {
            retain_targets(cx, block, |next| staying.contains(&next))?;
        }
    }
    let (emptied, doomed): (Vec<Block>, Vec<_>) =
        chosen.iter().partition(|block| staying.contains(block));
    cx.erase_blocks(&doomed)?;
    let contents = emptied.into_iter().flat_map(Block::instructions);
    remove(cx, &contents.filter(|&it| is_removable(it)).collect::<Vec<_>>(), stand_in);
    Ok(())
}

/// The blocks that were not chosen, and those that they cannot do without.
fn survivors(function: Function, chosen: &[Block]) -> HashSet<Block> {
    let (chosen, paths): (HashSet<_>, _) = (chosen.iter().collect(), shortest_paths(function));
    let mut needed: Vec<_> =
        function.get_basic_block_iter().filter(|it| !chosen.contains(it)).collect();
    needed.extend(function.get_first_basic_block());
    let mut survivors = HashSet::new();
    while let Some(block) = needed.pop() {
        if survivors.insert(block) {
            needed.extend(paths.get(&block));
            needed.extend(fixed_targets(block));
        }
    }
    survivors
}

/// For each block that the entry leads to, the one before it on a shortest path.
fn shortest_paths(function: Function) -> HashMap<Block, Block> {
    let (mut queue, mut before) =
        (VecDeque::from_iter(function.get_first_basic_block()), HashMap::new());
    while let Some(block) = queue.pop_front() {
        for next in block.successors() {
            if let Entry::Vacant(entry) = before.entry(next) {
                entry.insert(block);
                queue.push_back(next);
            }
        }
    }
    before
}
