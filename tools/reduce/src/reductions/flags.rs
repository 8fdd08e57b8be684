//! Clears `nsw`, `exact`, `inbounds`, the fast-math flags and the like.

use super::Subject;
use crate::{module::Instruction, plan::Plan};
use passlink::prelude::InstructionOpcode;

unsafe extern "C" {
    safe fn passlink_reduce_flags(instruction: Instruction) -> u32;
    safe fn passlink_reduce_set_flags(instruction: Instruction, flags: u32);
}

pub fn all(subject: &Subject) -> Plan {
    let sites = subject.module.instructions().flat_map(|instruction| {
        let flags = passlink_reduce_flags(instruction);
        let masks = match instruction.get_opcode() {
            // One of its flags implies another, so they go together.
            InstructionOpcode::GetElementPtr => vec![flags],
            _ => (0..u8::BITS).map(|bit| 1 << bit).collect(),
        };
        masks.into_iter().filter(move |mask| flags & mask != 0).map(move |mask| (instruction, mask))
    });
    Plan::each_with(sites, |_, instruction, mask| {
        passlink_reduce_set_flags(instruction, passlink_reduce_flags(instruction) & !mask);
        Ok(())
    })
}
