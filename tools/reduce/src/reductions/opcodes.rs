//! Replaces an operation by a plainer one of the same operands.

use super::Subject;
use crate::{module::Instruction, plan::Plan};
use passlink::prelude::{InstructionOpcode::*, *};

pub fn simpler(subject: &Subject) -> Plan {
    let sites = subject.module.instructions().filter_map(|it| Some((it, plainer(it)?)));
    Plan::each_with(sites, |cx, it, opcode| {
        let operand = |index| it.operand(index).and_then(ValueExt::value).context("no operand");
        let at = it.before().context("no place")?;
        cx.replace(it, cx.insert(at, |b| Ok(b.build_binop(opcode, operand(0)?, operand(1)?, "")?))?)
    })
}

fn plainer(instruction: Instruction) -> Option<InstructionOpcode> {
    let is_binary_call = || {
        instruction.arguments().len() == 2
            && instruction.arguments().all(|it| it.has_type_of(instruction))
    };
    match (instruction.get_opcode(), instruction.type_of().basic()?) {
        (SDiv | UDiv | SRem | URem, _) => Some(Mul),
        (FDiv | FRem, _) => Some(FMul),
        (Add | Sub, _) => Some(Or),
        (Call, result) if result.is_int_type() && is_binary_call() => Some(Or),
        (Call, result) if result.is_float_type() && is_binary_call() => Some(FMul),
        _ => None,
    }
}
