//! Makes calls plainer, or replaces them by the callee's body.

use super::Subject;
use crate::{
    ir::{Opcode, Value},
    plan::Plan,
};

/// Turns invokes into calls.
pub fn invokes(subject: &Subject) -> Plan {
    let invokes = |block: &Value| block.terminator().opcode() == Opcode::LLVMInvoke;
    Plan::each(subject.module.blocks().filter(invokes), |block| {
        let normal = block.fixed_successors();
        block.retain_successors(|next| normal.contains(&next));
    })
}

pub fn bundles(subject: &Subject) -> Plan {
    let calls = subject.module.instructions().filter(|it| it.is_call());
    let sites = calls.flat_map(|call| (0..call.bundle_count()).rev().map(move |at| (call, at)));
    Plan::each_with(sites, |call, index| {
        if index < call.bundle_count() {
            call.drop_bundle(index);
        }
    })
}

/// Inlines small functions, and those with one use. The last call takes the function with it.
pub fn inline(subject: &Subject) -> Plan {
    let largest = usize::try_from(subject.options.inline_threshold).unwrap_or(usize::MAX);
    let is_worth_it =
        |callee: &Value| callee.users().nth(1).is_none() || callee.body().nth(largest).is_none();
    let calls = subject
        .module
        .definitions()
        .filter(is_worth_it)
        .flat_map(|callee| callee.direct_calls().filter(move |call| call.function() != callee));
    Plan::each(calls, |call| {
        let callee = call.callee();
        call.inline();
        if callee.is_unused_global() {
            callee.erase_global();
        }
    })
}
