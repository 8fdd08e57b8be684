//! Replaces an operation by a plainer one of the same operands.

use super::Subject;
use crate::{
    ir::{Builder, Opcode, Opcode::*, Value},
    plan::Plan,
};

pub fn simpler(subject: &Subject) -> Plan {
    let sites = subject.module.instructions().filter_map(|it| Some((it, plainer(it)?)));
    Plan::each_with(sites, |it, opcode| {
        let plain = Builder::before(it).binary(opcode, it.operand(0), it.operand(1));
        it.replace(plain);
    })
}

fn plainer(instruction: Value) -> Option<Opcode> {
    let result = instruction.type_of();
    let is_binary_call = || {
        instruction.argument_count() == 2
            && instruction.operands().take(2).all(|operand| operand.type_of() == result)
    };
    match instruction.opcode() {
        LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem => Some(LLVMMul),
        LLVMFDiv | LLVMFRem => Some(LLVMFMul),
        LLVMAdd | LLVMSub => Some(LLVMOr),
        LLVMCall if result.is_integer() && is_binary_call() => Some(LLVMOr),
        LLVMCall if result.is_real() && is_binary_call() => Some(LLVMFMul),
        _ => None,
    }
}
