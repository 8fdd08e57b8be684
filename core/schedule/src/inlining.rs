//! Keeps the inliner from mixing code that a stage is to get with code that it is not.

use crate::{
    ffi, helpers,
    marks::{self, Ran},
    selection::{is_active, staged},
};
use passlink::{
    AttributeExt, FunctionExt, InstructionExt, Stage,
    inkwell::{
        module::{Linkage, Module},
        values::{AsValueRef, FunctionValue},
    },
};
use std::ops::BitOr;

/// Returns whether any call has changed.
pub fn restrain(module: &Module) -> bool {
    before_early_stage(module) | before_later_stages(module)
}

/// A function that opts out would get the instrumented bodies of the C library's inline functions.
fn before_early_stage(module: &Module) -> bool {
    let plugins: Vec<_> =
        staged(Stage::Early).map(|it| it.plugin).filter(|&it| is_active(it)).collect();
    let opts_out =
        |&function: &FunctionValue| plugins.iter().any(|it| helpers::opts_out(function, it));
    // SAFETY: the function is alive, and nobody holds its instructions.
    let settle =
        |it: FunctionValue| unsafe { ffi::passlink_settle_inline_calls(it.as_value_ref()) };
    marks::bodies(module).filter(opts_out).map(settle).fold(false, BitOr::bitor)
}

fn before_later_stages(module: &Module) -> bool {
    let mut changed = false;
    let later = staged(Stage::WholeProgram).chain(staged(Stage::Late));
    for entry in later.filter(|entry| is_active(entry.plugin)) {
        let mark = Ran::new(entry.pass.name);
        let seen = || marks::bodies(module).filter(|&it| !helpers::hides(it, entry.plugin));
        let is_mixed = seen().any(|it| mark.is_on(it)) && !seen().all(|it| mark.is_on(it));
        let opts_out = |function: FunctionValue| helpers::opts_out(function, entry.plugin);
        // Such a function may have no definition to call.
        let must_be_inlined = |it: FunctionValue| {
            it.get_linkage() == Linkage::AvailableExternally || it.has_attribute("alwaysinline")
        };
        let is_kept_out = |it: FunctionValue| opts_out(it) && !must_be_inlined(it);
        if !is_mixed && !seen().any(is_kept_out) {
            continue;
        }
        // A call through a pointer may yet become a direct one.
        let crosses = |caller, callee: Option<FunctionValue>| match callee {
            Some(callee) if !callee.has_body() => false,
            Some(callee) if is_kept_out(callee) && !opts_out(caller) => true,
            _ => is_mixed && callee.is_none_or(|callee| mark.is_on(callee) != mark.is_on(caller)),
        };
        for caller in seen() {
            for call in
                caller.instructions().filter(|it| it.is_call() && crosses(caller, it.callee()))
            {
                // SAFETY: it is a live call, which only gets an attribute.
                unsafe { ffi::passlink_forbid_inlining(call.as_value_ref()) };
                changed = true;
            }
        }
    }
    changed
}
