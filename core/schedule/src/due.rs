//! Which functions a run of a pass is for.

use crate::{
    instance::Placed,
    marks,
    selection::{self, Place},
};
use passlink::{
    Stage,
    inkwell::{
        attributes::{Attribute, AttributeLoc},
        module::{Linkage, Module},
        values::FunctionValue,
    },
};

pub struct Due<'ir> {
    pub functions: Vec<FunctionValue<'ir>>,
    /// How many an optional pass leaves out for being `optnone`.
    pub skipped: usize,
    /// A module pass runs even with no function: it may be after the variables.
    pub runs: bool,
}

/// `unit` holds the functions that LLVM offers, and is empty for a module pass.
pub fn select<'ir>(
    placed: &Placed,
    module: &Module<'ir>,
    unit: Vec<FunctionValue<'ir>>,
) -> Due<'ir> {
    let (pass, whole_module) = (placed.entry.pass, unit.is_empty());
    if placed.once && !selection::is_active(placed.entry.plugin) {
        return Due { functions: Vec::new(), skipped: 0, runs: false };
    }
    let mut functions = if whole_module { marks::bodies(module).collect() } else { unit };
    functions.retain(|&function| !marks::is_runtime(function));
    if placed.once {
        let mark = marks::Ran::new(pass.name);
        functions.retain(|&function| !mark.is_on(function));
    }
    if placed.place == Place::Stage(Stage::Late) {
        // Nothing will inline these copies any more, and the original gets the pass in its own module.
        functions.retain(|function| function.get_linkage() != Linkage::AvailableExternally);
    }
    let offered = functions.len();
    if !pass.required {
        let optnone = Attribute::get_named_enum_kind_id("optnone");
        functions.retain(|function| {
            function.get_enum_attribute(AttributeLoc::Function, optnone).is_none()
        });
    }
    let is_first_visit = || !(placed.once && marks::Ran::new(pass.name).is_on_module(module));
    Due {
        skipped: offered - functions.len(),
        runs: !functions.is_empty() || (whole_module && is_first_visit()),
        functions,
    }
}
