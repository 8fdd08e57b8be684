//! Keeps passes away from the user's helper functions, which instrumented code calls.

use crate::{marks, selection};
use llvm_sys::core::{LLVMGetNumOperands, LLVMGetOperand, LLVMIsAFunction};
use passlink::inkwell::{
    module::Module,
    values::{AsValueRef, FunctionValue, InstructionOpcode, InstructionValue},
};

/// Marks the helpers that the module defines, and all that they call: instrumenting any of those
/// would make the helper call itself.
pub fn mark(module: &Module) -> bool {
    let names = selection::active_plugins().flat_map(|plugin| plugin.helpers);
    let mut waiting: Vec<_> = names.filter_map(|name| module.get_function(name)).collect();
    let mut changed = false;
    while let Some(function) = waiting.pop() {
        if marks::has_body(function) && !marks::is_runtime(function) {
            marks::put_runtime(function);
            changed = true;
            let blocks = function.get_basic_block_iter();
            waiting.extend(blocks.flat_map(|block| block.get_instructions()).filter_map(callee));
        }
    }
    changed
}

fn callee(instruction: InstructionValue) -> Option<FunctionValue> {
    if !matches!(instruction.get_opcode(), InstructionOpcode::Call | InstructionOpcode::Invoke) {
        return None;
    }
    let call = instruction.as_value_ref();
    // SAFETY: the instruction is alive, and a call's last operand is its callee.
    unsafe {
        FunctionValue::new(LLVMIsAFunction(LLVMGetOperand(
            call,
            LLVMGetNumOperands(call) as u32 - 1,
        )))
    }
}
