//! Makes a branch or switch always go one way, and deletes what that cuts off.

use super::Subject;
use crate::{ir::Value, plan::Plan};

pub fn to_first(subject: &Subject) -> Plan {
    plan(subject, <[Value]>::first)
}

pub fn to_last(subject: &Subject) -> Plan {
    plan(subject, <[Value]>::last)
}

fn plan(subject: &Subject, pick: fn(&[Value]) -> Option<&Value>) -> Plan {
    let forks = |block: &Value| block.successors().len() > 1 && block.fixed_successors().is_empty();
    Plan::together(subject.module.blocks().filter(forks), move |chosen| {
        for block in chosen {
            let way = pick(&block.successors()).copied();
            block.retain_successors(|next| Some(next) == way);
        }
        let mut functions: Vec<_> = chosen.iter().map(|block| block.function_of_block()).collect();
        functions.dedup();
        functions.into_iter().for_each(|it| Value::erase_blocks(&it.unreachable_blocks()));
    })
}
