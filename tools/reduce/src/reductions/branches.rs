//! Makes a branch or switch always go one way or return, and deletes what that cuts off.

use super::Subject;
use crate::{
    edits::{fixed_targets, retain_targets, targets},
    module::Block,
    plan::Plan,
};
use passlink::ValueExt;

pub fn to_first(subject: &Subject) -> Plan {
    plan(subject, forks, <[Block]>::first)
}

pub fn to_last(subject: &Subject) -> Plan {
    plan(subject, forks, <[Block]>::last)
}

/// This is what opens a loop.
pub fn to_return(subject: &Subject) -> Plan {
    plan(subject, |&block| !targets(block).is_empty(), |_| None)
}

fn forks(&block: &Block) -> bool {
    targets(block).len() > 1 && fixed_targets(block).is_empty()
}

fn plan(
    subject: &Subject,
    is_site: fn(&Block) -> bool,
    pick: fn(&[Block]) -> Option<&Block>,
) -> Plan {
    Plan::together(subject.module.blocks().filter(is_site), move |cx, chosen| {
        for &block in chosen {
            let way = pick(&targets(block)).copied();
            _ = retain_targets(cx, block, |next| Some(next) == way);
        }
        let mut functions: Vec<_> = chosen.iter().filter_map(|block| block.function()).collect();
        functions.dedup();
        functions.into_iter().for_each(|it| _ = cx.erase_unreachable(it));
    })
}
