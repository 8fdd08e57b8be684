//! Keeps a plugin away from the user's helper functions, which its instrumented code calls.

use crate::{
    ffi, marks,
    registry::{self, Plugin},
    selection,
};
use llvm_sys::core::LLVMSetOperand;
use passlink::{
    AttributeExt, ConstantExt, FunctionExt, InstructionExt, Kind, Value, ValueExt,
    bytes::Bytes,
    inkwell::{
        module::{Linkage, Module},
        values::{AsValueRef, FunctionValue, InstructionOpcode, InstructionValue},
    },
    option,
};
use std::collections::{HashMap, HashSet};

pub const CALLEES_OPTION: &str = "passlink-helper-callees";
option! { CALLEES: Vec<String> = vec![], "passlink-helper-callees", "What helpers call in other modules, as PLUGIN:SYMBOL; a link sets this" }

/// What clang's `disable_sanitizer_instrumentation` and `no_profile_instrument_function` become.
pub(crate) const OPT_OUTS: [&str; 2] = ["disable_sanitizer_instrumentation", "noprofile"];

/// Marks the helpers that the module defines, and all that they call: instrumenting any of those
/// would make the helper call itself.
pub(crate) fn mark(module: &Module) -> bool {
    let (mut changed, mut copies, callees) = (false, HashMap::new(), CALLEES.get());
    for plugin in selection::active_plugins() {
        let callees =
            callees.iter().filter_map(|it| it.strip_prefix(plugin.name)?.strip_prefix(':'));
        let mut waiting: Vec<_> = callees.filter_map(|name| function_named(module, name)).collect();
        waiting.extend(plugin.helpers.iter().filter_map(|name| module.get_function(name)));
        let mut seen = HashSet::new();
        while let Some(function) = waiting.pop() {
            if function.has_body() && !marks::is_runtime(function) && seen.insert(function) {
                marks::put_helper(function, plugin.name);
                changed = true;
                for user in function.instructions() {
                    waiting.extend(use_own_copies(user, &mut copies));
                }
                waiting.extend(function.callees());
            }
        }
    }
    changed
}

/// Other modules may have an inline function or a template too, and the linker may keep their
/// instrumented copy. So a helper calls a local one, and passes on a local `std::endl`
/// or the like. Returns the copies.
fn use_own_copies<'ir>(
    user: InstructionValue<'ir>,
    copies: &mut HashMap<FunctionValue<'ir>, FunctionValue<'ir>>,
) -> Vec<FunctionValue<'ir>> {
    let named = (0..).zip(user.operands()).filter_map(|(index, it)| Some((index, it.to()?)));
    // Only free functions: the address of a member may stand for a type, as in `std::any`. A program
    // may compare that of its own function too, and can keep that one from the pass.
    let is_standard = |it: FunctionValue| it.name().starts_with("_ZSt");
    let shared = named.filter(|&(_, it)| is_standard(it) && can_copy(it, Some(it.into())));
    let callee = user.callee().filter(|&it| can_copy(it, user.called_value()));
    let called = callee.map(|it| (user.get_num_operands() - 1, it));
    let replace = |(index, original): (u32, FunctionValue<'ir>)| {
        let copy = *copies.entry(original).or_insert_with(|| ffi::passlink_local_copy(original));
        // SAFETY: the module owns the user and the copy, which has the original's type.
        unsafe { LLVMSetOperand(user.as_value_ref(), index, copy.as_value_ref()) };
        copy
    };
    shared.chain(called).map(replace).collect()
}

/// It may be `named` through an alias, which another module may override.
fn can_copy(function: FunctionValue, named: Option<Value>) -> bool {
    let is_shared = matches!(
        named.and_then(ConstantExt::linkage),
        Some(Linkage::LinkOnceODR | Linkage::WeakODR | Linkage::AvailableExternally)
    );
    // A table of labels would lead from the copy into the original.
    let jumps =
        || function.instructions().any(|it| it.get_opcode() == InstructionOpcode::IndirectBr);
    is_shared && !marks::is_runtime(function) && !jumps()
}

/// The function that other modules know by this name, which may be an alias's.
pub fn function_named<'ir>(module: &Module<'ir>, name: &str) -> Option<FunctionValue<'ir>> {
    // SAFETY: the module is alive and owns the function.
    unsafe {
        FunctionValue::new(ffi::passlink_function_named(module.as_mut_ptr(), Bytes::new(name)))
    }
}

/// Whether the plugin never sees the function. Of two plugins with helpers only the later sees the
/// other's, or each helper would call the other for ever.
pub fn hides(function: FunctionValue, plugin: Plugin) -> bool {
    let has_helpers = |plugin: &Plugin| !plugin.helpers.is_empty();
    let mut from_it =
        registry::plugins().filter(has_helpers).skip_while(|it| it.name != plugin.name);
    marks::is_runtime(function) || from_it.any(|owner| marks::is_helper(function, owner.name))
}

/// Whether the user has kept the function from the plugin's instrumentation.
pub fn opts_out(function: FunctionValue, plugin: Plugin) -> bool {
    let [from_sanitizers, from_profiles] = OPT_OUTS.map(|name| function.has_attribute(name));
    // clang itself keeps a resolver from the sanitizers.
    let is_resolver = || function.uses().iter().any(|it| it.user.kind() == Kind::Ifunc);
    plugin.instruments && (from_profiles || from_sanitizers && !is_resolver())
}
