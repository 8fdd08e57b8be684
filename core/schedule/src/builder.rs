//! Registers the plugins with a `PassBuilder` and answers its extension points.

use crate::{
    building,
    exit::or_exit,
    ffi::{self, Builder},
    registry::{self, Plugin},
    report,
    selection::{self, Place},
    sink::Sink,
};
use anyhow::{Result, ensure};
use passlink::{
    Point,
    bytes::{Buffer, Bytes},
    inkwell::module::Module,
};
use std::{ffi::c_void, ptr, sync::Once};

#[unsafe(no_mangle)]
extern "C" fn passlink_register(builder: Builder) {
    or_exit(selection::check_requirements());
    report::expect();
    for plugin in registry::plugins() {
        let placed = selection::is_enabled(plugin) && !building::is_inside_pass();
        if let Some(entry) = plugin.cpp {
            ffi::passlink_builder_add_cpp(builder, entry, placed);
        }
        if placed && !plugin.passes.is_empty() {
            ffi::passlink_builder_listen(builder, plugin);
        }
    }
    static NAMES_CHECKED: Once = Once::new();
    NAMES_CHECKED.call_once(|| or_exit(check_names(builder)));
    ffi::passlink_builder_parse_names(builder);
}

/// LLVM looks at its own passes first, so ours of the same name would silently never run.
fn check_names(builder: Builder) -> Result<()> {
    for entry in registry::passes() {
        ensure!(
            !has_pass(builder, entry.pass.name),
            "the crate {} defines the pass '{}', which LLVM or a C++ plugin has already",
            entry.plugin.origin.package,
            entry.pass.name
        );
    }
    Ok(())
}

pub(crate) fn has_pass(builder: Builder, name: &str) -> bool {
    building::placing(Place::Named, || ffi::passlink_builder_has_pass(builder, Bytes::new(name)))
}

#[repr(C)]
struct Firing {
    point: u8,
    speed_level: u8,
    size_level: u8,
    phase: i8,
}
passlink::mirrors!(Firing, PasslinkFiring);

#[unsafe(no_mangle)]
extern "C" fn passlink_at_point(plugin: Plugin, firing: Firing, sink: Sink) {
    let point = Point::ALL[usize::from(firing.point)];
    let level = building::level_from_llvm(firing.speed_level, firing.size_level);
    let phase = building::phase_from_llvm(firing.phase).unwrap_or_else(building::phase);
    for entry in registry::passes_of(plugin) {
        if entry.is_at(point) && entry.pass.accepts(level, phase) {
            or_exit(sink.place(entry, entry.pass.name, Place::Point(point)));
        }
    }
}

/// Runs a pipeline on a module, with every plugin's passes known by name.
pub fn run_pipeline(module: &Module, text: &str) -> Result<()> {
    // SAFETY: a null target is allowed.
    unsafe { run_for_target(module, ptr::null_mut(), text) }
}

/// # Safety
/// `target` is null or an `llvm::TargetMachine` that outlives the call.
pub(crate) unsafe fn run_for_target(
    module: &Module,
    target: *mut c_void,
    text: &str,
) -> Result<()> {
    // SAFETY: the caller's module and target outlive the call.
    Buffer::complaint(|error| unsafe {
        ffi::passlink_run_pipeline(module.as_mut_ptr(), target, Bytes::new(text), error);
    })
}
