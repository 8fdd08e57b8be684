//! Makes memory accesses ordinary.

use super::Subject;
use crate::{edits::raw, module::Instruction, plan::Plan};
use llvm_sys::{
    LLVMAtomicOrdering::{LLVMAtomicOrderingMonotonic, LLVMAtomicOrderingNotAtomic},
    core::*,
};
use passlink::prelude::{InstructionOpcode::*, inkwell::AtomicOrdering::Monotonic, *};

/// The scope of an atomic that names none.
const SYSTEM: u32 = 1;
/// Where a call of `llvm.memcpy` or its kin says whether it is volatile.
const FLAG: u32 = 3;

pub fn volatile(subject: &Subject) -> Plan {
    let is_volatile = |it: &Instruction| it.get_volatile().unwrap_or_else(|_| has_flag(*it));
    Plan::each(subject.module.instructions().filter(is_volatile), |cx, it| match it.is_call() {
        true => cx.set_operand(it, FLAG, cx.module().get_context().bool_type().const_zero()),
        false => Ok(it.set_volatile(false)?),
    })
}

pub fn ordering(subject: &Subject) -> Plan {
    let is_ordered = |it: &Instruction| match it.get_opcode() {
        Load | Store => it.ordering().is_some(),
        AtomicRMW | AtomicCmpXchg => it.ordering() != Some(Monotonic),
        _ => false,
    };
    Plan::each(subject.module.instructions().filter(is_ordered), |_, it| {
        match it.get_opcode() {
            AtomicRMW => raw!(LLVMSetOrdering(it, LLVMAtomicOrderingMonotonic)),
            AtomicCmpXchg => {
                raw!(LLVMSetCmpXchgSuccessOrdering(it, LLVMAtomicOrderingMonotonic));
                raw!(LLVMSetCmpXchgFailureOrdering(it, LLVMAtomicOrderingMonotonic));
            }
            _ => {
                widen_scope(it);
                raw!(LLVMSetOrdering(it, LLVMAtomicOrderingNotAtomic));
            }
        }
        Ok(())
    })
}

pub fn scopes(subject: &Subject) -> Plan {
    let is_scoped =
        |&it: &Instruction| it.ordering().is_some() && raw!(LLVMGetAtomicSyncScopeID(it)) != SYSTEM;
    Plan::each(subject.module.instructions().filter(is_scoped), |_, it| {
        widen_scope(it);
        Ok(())
    })
}

fn widen_scope(atomic: Instruction) {
    raw!(LLVMSetAtomicSyncScopeID(atomic, SYSTEM));
}

fn has_flag(call: Instruction) -> bool {
    // Only an `i1` reads as both.
    let is_true = |flag: Value| flag.as_int() == Some(-1) && flag.as_uint() == Some(1);
    call.direct_callee().is_some_and(|callee| callee.name().starts_with("llvm.mem"))
        && call.operand(FLAG).is_some_and(is_true)
}
