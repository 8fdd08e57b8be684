//! Visits every instruction, for the benchmark. `tests/corpus/programs/walk.cpp` does the same.

use passlink::prelude::*;

inventory::submit! { plugin!("walk", Pass::function("walk", run)) }
statistic! { ACCESSES, "loads and stores" }

fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
    use InstructionOpcode::{Load, Store};
    let accesses = function.instructions().filter(|it| matches!(it.get_opcode(), Load | Store));
    ACCESSES.add(accesses.count());
    Ok(Changed::Nothing)
}
