//! Clears `nsw`, `exact`, `inbounds`, the fast-math flags and the like.

use super::Subject;
use crate::{ir::Opcode, plan::Plan};

pub fn all(subject: &Subject) -> Plan {
    let sites = subject.module.instructions().flat_map(|instruction| {
        let flags = instruction.flags();
        let masks = match instruction.opcode() {
            // One of its flags implies another, so they go together.
            Opcode::LLVMGetElementPtr => vec![flags],
            _ => (0..u8::BITS).map(|bit| 1 << bit).collect(),
        };
        masks.into_iter().filter(move |mask| flags & mask != 0).map(move |mask| (instruction, mask))
    });
    Plan::each_with(sites, |instruction, mask| instruction.set_flags(instruction.flags() & !mask))
}
