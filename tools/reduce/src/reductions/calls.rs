//! Makes calls plainer, or replaces them by the callee's body.

use super::Subject;
use crate::{edits::direct_calls, module::Function, plan::Plan};
use passlink::prelude::*;

/// Turns invokes into calls.
pub fn invokes(subject: &Subject) -> Plan {
    let invokes =
        subject.module.instructions().filter(|it| it.get_opcode() == InstructionOpcode::Invoke);
    Plan::each(invokes, |cx, invoke| cx.remove_unwind_edge(invoke).map(drop))
}

pub fn bundles(subject: &Subject) -> Plan {
    let calls = subject.module.instructions();
    let sites = calls.flat_map(|call| (0..call.bundle_count()).rev().map(move |at| (call, at)));
    Plan::each_with(sites, |cx, call, index| cx.remove_bundle(call, index).map(drop))
}

/// Inlines small functions, and those with one use. The last call takes the function with it.
pub fn inline(subject: &Subject) -> Plan {
    let largest = usize::try_from(subject.options.inline_threshold).unwrap_or(usize::MAX);
    let is_worth_it =
        |callee: &Function| callee.uses().len() < 2 || callee.instructions().nth(largest).is_none();
    let callees = subject.module.definitions().filter(is_worth_it);
    let calls =
        callees.flat_map(|it| direct_calls(it).filter(move |call| call.function() != Some(it)));
    Plan::each(calls, |cx, call| {
        let callee = call.direct_callee().context("no callee")?;
        if cx.inline(call)? && !callee.is_used() { cx.erase_global(callee) } else { Ok(()) }
    })
}
