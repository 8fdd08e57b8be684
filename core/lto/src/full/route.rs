//! How much of the pipeline must see the whole module.

use super::{link, module};
use passlink::{Level, Phase, Point, Stage, inkwell::module::Module};
use passlink_schedule::{
    registry::PluginPass,
    selection::{self, is_active},
};

/// These fire before the inliner is done, or never in full LTO.
const EARLY_POINTS: [Point; 5] = [
    Point::PipelineStart,
    Point::PipelineEarlySimplification,
    Point::OptimizerEarly,
    Point::OptimizerLast,
    Point::FullLinkTimeOptimizationEarly,
];

/// Passes near the end of the pipeline lower these with the help of all of the module.
const WHOLE_MODULE_INTRINSICS: [&str; 5] = [
    "llvm.type.",
    "llvm.public.type.test",
    "llvm.icall.branch.funnel",
    "llvm.coro.async.",
    "llvm.alloc.token.",
];

/// From the fastest to the one that keeps the most promises.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    /// The partitions get all that follows the interprocedural passes.
    Split,
    /// They get the rest of LLVM's passes. The stages run on the module that they make together,
    /// which is then split again for the code generator.
    Rejoin,
    /// They get the code generator only.
    CodeOnly,
    /// There are none.
    Whole,
}

/// What the linker's options and the plugins allow. Idle plugins have no say.
pub fn of_link(level: Level) -> Route {
    let facts = link::facts();
    if facts.relocatable || facts.emulated_tls || facts.custom_pipeline {
        return Route::Whole;
    }
    let is_opaque = facts.loads_plugins || selection::active_plugins().any(|it| it.cpp.is_some());
    let least = match is_opaque || facts.reads_profile || facts.exports_types {
        true => Route::CodeOnly,
        false => Route::Split,
    };
    let passes = selection::enabled_passes().filter(|entry| is_active(entry.plugin));
    passes.map(|entry| of_pass(entry, level)).fold(least, Route::max)
}

fn of_pass(entry: PluginPass, level: Level) -> Route {
    let fires = |point| entry.is_at(point) && entry.pass.accepts(level, Phase::FullLink);
    let fires_late =
        Point::ALL.into_iter().any(|point| !EARLY_POINTS.contains(&point) && fires(point));
    match entry.stage() {
        _ if fires(Point::PreCodeGen) => Route::Whole,
        // Even a function pass may count on one module, as it could with LLVM's own backend.
        _ if fires_late || entry.follows().is_some() => Route::CodeOnly,
        Some(Stage::WholeProgram) => Route::Rejoin,
        Some(Stage::Late) if (entry.plugin.prints)() => Route::Rejoin,
        _ => Route::Split,
    }
}

/// What is left of `route` for a module that has been through the interprocedural passes.
pub fn of_module(module: &Module, route: Route) -> Route {
    let facts = module::facts(module);
    let calls_for_whole = module.get_functions().any(|function| {
        let name = function.get_name().to_bytes();
        WHOLE_MODULE_INTRINSICS.iter().any(|prefix| name.starts_with(prefix.as_bytes()))
    });
    let needs_whole = calls_for_whole
        || facts.eliminates_virtual_functions
        || module.get_global_metadata_size("cfi.functions") > 0
        // Splitting twice would repeat the types twice over.
        || route == Route::Rejoin && facts.has_debug_info;
    if needs_whole { route.max(Route::CodeOnly) } else { route }
}
