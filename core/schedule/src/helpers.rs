//! Keeps passes away from the user's helper functions, which instrumented code calls.

use crate::{marks, selection};
use passlink::{FunctionExt, InstructionExt, inkwell::module::Module};

/// Marks the helpers that the module defines, and all that they call: instrumenting any of those
/// would make the helper call itself.
pub fn mark(module: &Module) -> bool {
    let names = selection::active_plugins().flat_map(|plugin| plugin.helpers);
    let mut waiting: Vec<_> = names.filter_map(|name| module.get_function(name)).collect();
    let mut changed = false;
    while let Some(function) = waiting.pop() {
        if function.has_body() && !marks::is_runtime(function) {
            marks::put_runtime(function);
            changed = true;
            waiting.extend(function.instructions().filter_map(InstructionExt::callee));
        }
    }
    changed
}
