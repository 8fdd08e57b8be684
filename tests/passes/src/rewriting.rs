//! A CGSCC pass and a loop pass that change what LLVM is walking.

use passlink::prelude::*;

inventory::submit! {
    plugin!(
        "rewriting",
        Pass::cgscc("drop-calls", drop_calls).at(Point::CgsccOptimizerLate),
        Pass::loops("double-steps", double_steps).at(Point::LateLoopOptimizations),
    )
}

/// Erases the calls to functions named `drop_*`, which can break a component in two.
fn drop_calls(functions: &[FunctionValue], cx: &PassContext) -> Result<Changed> {
    for instruction in functions.iter().flat_map(|function| function.instructions()) {
        if instruction.callee().is_some_and(|callee| callee.name().starts_with("drop_")) {
            cx.erase(instruction)?;
        }
    }
    Ok(Changed::Nothing)
}

/// Turns `add x, 1` into `add x, 2`, which halves a trip count that LLVM may have worked out.
fn double_steps<'ir>(natural: Loop<'ir>, cx: &PassContext<'ir>) -> Result<Changed> {
    let int = cx.module().get_context().i32_type();
    let mut changed = false;
    for instruction in natural.blocks(cx).into_iter().flat_map(|block| block.instructions()) {
        let step = instruction.operands().nth(1).and_then(Operand::value);
        if instruction.opcode_name() == "add" && step == Some(int.const_int(1, false).into()) {
            changed |= instruction.set_operand(1, int.const_int(2, false));
        }
    }
    Ok(Changed::Instructions.when(changed))
}
