//! Which functions a run of a pass is for.

use crate::{
    building, helpers,
    marks::{self, Ran},
    registry::PluginPass,
    selection::{self, Place},
};
use passlink::{
    AttributeExt, Phase, Stage, Unit,
    inkwell::{
        module::{Linkage, Module},
        values::FunctionValue,
    },
};

#[derive(Default)]
pub struct Due<'ir> {
    pub functions: Vec<FunctionValue<'ir>>,
    /// How many an optional pass leaves out for being `optnone`.
    pub skipped: usize,
    /// How many the user has kept from instrumentation.
    pub opted_out: usize,
    /// A module pass runs even with no function: it may be after the variables.
    pub runs: bool,
}

/// `unit` holds the functions that LLVM offers, and is empty for a module pass.
pub fn select<'ir>(
    entry: PluginPass,
    place: &Place,
    once: bool,
    module: &Module<'ir>,
    unit: Vec<FunctionValue<'ir>>,
) -> Due<'ir> {
    let (mark, whole_module) = (Ran::new(entry.pass.name), unit.is_empty());
    if once && !selection::is_active(entry.plugin) {
        return Due::default();
    }
    let mut functions = if whole_module { marks::bodies(module).collect() } else { unit };
    functions.retain(|&it| !(helpers::hides(it, entry.plugin) || once && mark.is_on(it)));
    if *place == Place::Stage(Stage::Late) {
        // Nothing will inline these copies any more, and the original gets the pass in its own module.
        functions.retain(|function| function.get_linkage() != Linkage::AvailableExternally);
    }
    let opted_out = functions.extract_if(.., |it| helpers::opts_out(*it, entry.plugin)).count();
    let is_skipped = |it: &mut FunctionValue| !entry.pass.required && it.has_attribute("optnone");
    let skipped = functions.extract_if(.., is_skipped).count();
    let runs =
        !functions.is_empty() || whole_module && (!once || is_due_beside_functions(entry, module));
    Due { functions, skipped, opted_out, runs }
}

/// Whether a staged pass has anything left to do in the module.
pub fn is_due(entry: PluginPass, module: &Module) -> bool {
    let mark = Ran::new(entry.pass.name);
    let is_done = |function| mark.is_on(function) || helpers::hides(function, entry.plugin);
    selection::is_active(entry.plugin)
        && (is_due_beside_functions(entry, module) || !marks::bodies(module).all(is_done))
}

fn is_due_beside_functions(entry: PluginPass, module: &Module) -> bool {
    let mark = Ran::new(entry.pass.name);
    // A link of thin modules may have an empty merged one.
    let is_empty =
        || building::phase() == Phase::FullLink && marks::bodies(module).next().is_none();
    !mark.is_on_module(module) && !is_empty()
        || entry.pass.unit() == Unit::Module && !mark.is_on_all_variables(module)
}
