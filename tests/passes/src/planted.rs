//! Faults for `reduce` to find. Each strikes where one instruction feeds another, as
//! `-planted-shape=xor:shl` describes an `xor` of a `shl`.

use passlink::{inkwell::module::Linkage, prelude::*};
use std::{hint, process, ptr, sync::Mutex};

inventory::submit! {
    plugin!(
        "planted",
        Pass::function("planted-cache", fill_cache).at(Point::ScalarOptimizerLate),
        Pass::function("planted", strike).at(Point::VectorizerStart),
    )
}

option! { FAULT: String = "panic".into(), "planted-fault", "What goes wrong" }
option! { SHAPE: String = "xor:shl".into(), "planted-shape", "Opcodes, each an operand of the one before" }

/// The functions that `planted-cache` has seen. It is not in the IR, so no file can hold it.
static CACHE: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn fill_cache(function: FunctionValue, _: &PassContext) -> Result<Changed> {
    if FAULT.get() == "stale" {
        CACHE.lock().unwrap().push(function.name());
    }
    Ok(Changed::Nothing)
}

fn strike(function: FunctionValue, _: &PassContext) -> Result<Changed> {
    let (fault, shape) = (FAULT.get(), SHAPE.get());
    let shape: Vec<_> = shape.split(':').collect();
    let Some(victim) = function.instructions().find(|&it| has_shape(it, &shape)) else {
        // Reducers that take any failure for the original one end up here.
        ensure!(fault != "decoy" || function.instructions().count() > 1, "a decoy");
        return Ok(Changed::Nothing);
    };
    let operand =
        |index| victim.operands().nth(index).and_then(|it| it.value()).context("no operand");
    match &*fault {
        "panic" | "decoy" => {
            panic!("cannot handle {} instructions", function.instructions().count())
        }
        "error" => bail!("cannot handle {victim}"),
        // SAFETY: it is meant to crash.
        "segfault" => unsafe { ptr::without_provenance_mut::<u8>(8).write_volatile(0) },
        "abort" => process::abort(),
        "overflow" => _ = recurse(0),
        "hang" => loop {
            hint::spin_loop();
        },
        "memory" => loop {
            hint::black_box(Vec::<u8>::with_capacity(1 << 28).leak());
        },
        "stale" => assert!(!CACHE.lock().unwrap().contains(&function.name()), "a stale entry"),
        "debug" => assert!(victim.get_debug_location().is_none(), "a debug location"),
        // It slips past the check after each Rust pass, as a C++ pass's damage does.
        "corrupt" => function.set_linkage(Linkage::Appending),
        "invalid" => {
            victim.set_operand(0, victim.value().context("no result")?);
            return Ok(Changed::Instructions);
        }
        "miscompile" => {
            let (left, right) = (operand(0)?, operand(1)?);
            victim.set_operand(0, right);
            victim.set_operand(1, left);
            return Ok(Changed::Instructions);
        }
        other => bail!("no such fault: {other}"),
    }
    Ok(Changed::Nothing)
}

fn has_shape(instruction: InstructionValue, shape: &[&str]) -> bool {
    let Some((opcode, rest)) = shape.split_first() else { return true };
    let mut inputs = instruction.operands().filter_map(|operand| operand.instruction());
    instruction.opcode_name() == *opcode
        && (rest.is_empty() || inputs.any(|input| has_shape(input, rest)))
}

fn recurse(depth: u64) -> u64 {
    if hint::black_box(depth) == u64::MAX { 0 } else { hint::black_box(recurse(depth + 1)) + 1 }
}
