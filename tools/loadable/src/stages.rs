//! Builds the stages from a stock host's extension points, and fails where there are none.

use crate::host;
use anyhow::{Result, bail, ensure};
use llvm_sys::prelude::LLVMModuleRef;
use passlink::{Phase, Point, inkwell::module::Module, internal::CppEntry};
use passlink_schedule::{
    building::{self, Link, Supply},
    codegen, due,
    exit::or_exit,
    frame,
    options::record,
    selection,
    sink::Sink,
    stages,
};
use std::{ffi::c_void, mem::ManuallyDrop};

#[repr(C)]
#[derive(Clone, Copy)]
struct Pipeline {
    speed_level: u8,
    size_level: u8,
    phase: i8,
}
passlink::mirrors!(Pipeline, PasslinkPipeline);

impl Pipeline {
    /// Makes the passes' filters see this pipeline, and returns its phase.
    fn assume(self) -> Phase {
        let phase = building::phase_from_llvm(self.phase).unwrap_or(Phase::NoLto);
        let level = building::level_from_llvm(self.speed_level, self.size_level);
        building::assume(Link {
            phase,
            level,
            runtimes: Supply::IfUsed,
            will_be_cut: phase == Phase::FullLink && host::has_partitions(),
        });
        phase
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_open(sink: Sink, pipeline: Pipeline) {
    let phase = pipeline.assume();
    or_exit(check_cache(phase).and_then(|()| stages::open(sink)));
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_learn(pipeline: Pipeline) {
    pipeline.assume();
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_close(sink: Sink, pipeline: Pipeline) {
    let phase = pipeline.assume();
    or_exit(check_placements());
    or_exit(check_points(phase));
    or_exit(check_text());
    or_exit(stages::close(sink, phase));
    or_exit(frame::add_runtimes(sink));
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_parsed(sink: Sink) {
    if building::is_outermost() {
        or_exit(frame::add_runtimes(sink));
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_bypassed(module: LLVMModuleRef) {
    or_exit(check_placements());
    or_exit(check_text());
    if host::is_linking() {
        // SAFETY: the pass manager owns the module, and waits for this call to return.
        or_exit(check_nothing_is_due(&ManuallyDrop::new(unsafe { Module::new(module) })));
    }
}

#[unsafe(no_mangle)]
extern "C" fn passlink_loadable_pre_codegen(
    module: LLVMModuleRef,
    target: *mut c_void,
    codegen: *mut c_void,
) -> bool {
    unsafe extern "C" {
        fn passlink_loadable_cpp_pre_codegen(entry: CppEntry, codegen: *mut c_void) -> bool;
    }
    // SAFETY: the code generator owns all three, and waits for this call to return.
    unsafe {
        or_exit(codegen::prepare(&ManuallyDrop::new(Module::new(module)), target));
        codegen::cpp_plugins().any(|entry| passlink_loadable_cpp_pre_codegen(entry, codegen))
    }
}

/// clang loads the plugin for such a job, and then builds the pipeline without it.
pub fn check_backend() -> Result<()> {
    match selection::active_plugins().next() {
        Some(plugin) if host::is_distributed_backend() => bail!(
            "plugin '{}' cannot run in stock clang with -fthinlto-index; use passcc",
            plugin.name
        ),
        _ => Ok(()),
    }
}

/// On a hit the linker does not even load the plugin, so the cache must never be filled.
fn check_cache(phase: Phase) -> Result<()> {
    match selection::active_plugins().next() {
        Some(plugin) if phase == Phase::ThinLink && host::has_cache() => bail!(
            "plugin '{}' cannot run with a stock linker's ThinLTO cache, whose keys do not cover it; \
             remove --thinlto-cache-dir, or link with passlink's lto",
            plugin.name
        ),
        _ => Ok(()),
    }
}

fn check_placements() -> Result<()> {
    let follows = selection::enabled_passes().any(|entry| entry.follows().is_some());
    ensure!(
        !follows && selection::always().is_empty(),
        "a stock tool has no place for -passlink-always or -passlink-place=PASS@after:PASS; \
         use passlink's own"
    );
    Ok(())
}

/// Refuses a pass at an extension point where this host cannot give it what it asks for.
fn check_points(phase: Phase) -> Result<()> {
    for entry in selection::enabled_passes().filter(|entry| selection::is_active(entry.plugin)) {
        let runs_in =
            |phase| building::level().is_none_or(|level| entry.pass.accepts(level, phase));
        let name = entry.pass.name;
        ensure!(
            !(entry.is_at(Point::PipelineStart)
                && stages::is_pre_link(phase)
                && runs_in(phase) != runs_in(Phase::NoLto)),
            "the pass '{name}' runs in some phases of LTO only, which a stock tool does not tell at \
             PipelineStart; use passcc"
        );
        ensure!(
            !(entry.is_at(Point::PreCodeGen) && host::is_linking() && runs_in(phase)),
            "the pass '{name}' is at PreCodeGen, which a stock linker lacks; link with passlink's lto"
        );
    }
    Ok(())
}

/// Refuses the text of a pipeline that has a default one, if the stages cannot be around all of it.
fn check_text() -> Result<()> {
    let mut staged = selection::enabled_passes().filter(|entry| entry.stage().is_some());
    match (host::pipeline(), staged.find(|entry| selection::is_active(entry.plugin))) {
        (Some(text), Some(entry)) if hinders_stages(&text) => bail!(
            "plugin '{}' cannot keep its stage's promise in '{text}' under a stock tool; \
             use passlink's own",
            entry.plugin.name
        ),
        _ => Ok(()),
    }
}

fn hinders_stages(text: &str) -> bool {
    let has_default = ["default<", "lto<", "pre-link<"].iter().any(|start| text.contains(start));
    text.contains("thinlto<O0>") || has_default && text.contains(',')
}

fn check_nothing_is_due(module: &Module) -> Result<()> {
    let name = module.get_name().to_string_lossy();
    record::adopt(module, &name)?;
    let mut staged = selection::enabled_passes().filter(|entry| entry.stage().is_some());
    match staged.find(|&entry| due::is_due(entry, module)) {
        Some(entry) => bail!(
            "plugin '{}' cannot run on '{name}': a stock linker gives it no place in ThinLTO at -O0 \
             or in a custom pipeline; link at -O1 or above, or with passlink's lto",
            entry.plugin.name
        ),
        None => Ok(()),
    }
}
