//! Makes memory accesses ordinary.

use super::Subject;
use crate::{
    ir::{Opcode::*, Value},
    plan::Plan,
};
use llvm_sys::LLVMAtomicOrdering::{LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingNotAtomic};

/// The scope of an atomic that names none.
const SYSTEM: u32 = 1;

pub fn volatile(subject: &Subject) -> Plan {
    let is_access = |it: &Value| {
        matches!(it.opcode(), LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg)
    };
    let is_volatile = |it: &Value| match volatile_operand(*it) {
        Some(flag) => !it.operand(flag).is_zero(),
        None => is_access(it) && it.is_volatile(),
    };
    Plan::each(subject.module.instructions().filter(is_volatile), |it| match volatile_operand(it) {
        Some(flag) => it.set_operand(flag, it.operand(flag).type_of().zero()),
        None => it.set_volatile(false),
    })
}

pub fn ordering(subject: &Subject) -> Plan {
    let is_ordered = |it: &Value| match it.opcode() {
        LLVMLoad | LLVMStore => it.is_atomic(),
        LLVMAtomicRMW => it.ordering() != LLVMAtomicOrderingMonotonic,
        LLVMAtomicCmpXchg => it.success_ordering() != LLVMAtomicOrderingMonotonic,
        _ => false,
    };
    Plan::each(subject.module.instructions().filter(is_ordered), |it| match it.opcode() {
        LLVMAtomicRMW => it.set_ordering(LLVMAtomicOrderingMonotonic),
        LLVMAtomicCmpXchg => {
            it.set_success_ordering(LLVMAtomicOrderingMonotonic);
            it.set_failure_ordering(LLVMAtomicOrderingMonotonic);
        }
        _ => {
            it.set_sync_scope(SYSTEM);
            it.set_ordering(LLVMAtomicOrderingNotAtomic);
        }
    })
}

pub fn scopes(subject: &Subject) -> Plan {
    let is_scoped = |it: &Value| it.is_atomic() && it.sync_scope() != SYSTEM;
    Plan::each(subject.module.instructions().filter(is_scoped), |it| it.set_sync_scope(SYSTEM))
}

/// Where a call of `llvm.memcpy` or its kin says whether it is volatile.
fn volatile_operand(instruction: Value) -> Option<u32> {
    let is_it = instruction.direct_callee()?.name().starts_with(b"llvm.mem")
        && instruction.argument_count() == 4
        && instruction.operand(3).type_of() == instruction.function().module().integer_type(1);
    is_it.then_some(3)
}
