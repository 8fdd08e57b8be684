//! Makes a branch or switch always go one way or return, and deletes what that cuts off.

use super::Subject;
use crate::{ir::Value, plan::Plan};

pub fn to_first(subject: &Subject) -> Plan {
    plan(subject, forks, <[Value]>::first)
}

pub fn to_last(subject: &Subject) -> Plan {
    plan(subject, forks, <[Value]>::last)
}

/// This is what opens a loop.
pub fn to_return(subject: &Subject) -> Plan {
    plan(subject, |block| !block.successors().is_empty(), |_| None)
}

fn forks(block: &Value) -> bool {
    block.successors().len() > 1 && block.fixed_successors().is_empty()
}

fn plan(
    subject: &Subject,
    is_site: fn(&Value) -> bool,
    pick: fn(&[Value]) -> Option<&Value>,
) -> Plan {
    Plan::together(subject.module.blocks().filter(is_site), move |chosen| {
        for block in chosen {
            let way = pick(&block.successors()).copied();
            block.retain_successors(|next| Some(next) == way);
        }
        let mut functions: Vec<_> = chosen.iter().map(|block| block.function_of_block()).collect();
        functions.dedup();
        functions.into_iter().for_each(|it| Value::erase_blocks(&it.unreachable_blocks()));
    })
}
