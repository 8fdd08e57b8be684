//! The reductions. Each lists the places that it could edit; the engine chooses among them.
//!
//! An edit need not leave valid IR, since every candidate is verified, but one that does not wastes
//! an attempt.

mod arguments;
mod atomics;
mod attributes;
mod blocks;
mod branches;
mod calls;
mod debug_info;
mod flags;
mod functions;
mod global_properties;
mod globals;
mod instructions;
mod metadata;
mod module_data;
mod opcodes;
mod operands;
mod passes;
mod pipeline;
mod returns;

use crate::{
    module::{Cx, Function, Module},
    oracle::Execution,
    pipeline::Pipeline,
    plan::Plan,
};
use passlink::{FunctionExt, internal::Editor};
use std::{cell::RefCell, collections::HashSet, rc::Rc};

/// What is being reduced.
pub struct Subject {
    pub module: Module,
    pub editor: Editor,
    pub pipeline: Rc<RefCell<Pipeline>>,
    /// The function that the failing pass was working on.
    pub focus: Option<Vec<u8>>,
    pub execution: Execution,
    pub options: Options,
}

impl Subject {
    fn is_run(&self) -> bool {
        self.execution == Execution::Certain
    }

    /// For questions to LLVM's analyses.
    fn ask<T: Default>(&self, question: impl FnOnce(&Cx) -> T) -> T {
        let mut answer = T::default();
        // SAFETY: a question erases nothing.
        _ = unsafe { self.editor.edit(|cx| answer = question(cx)) };
        answer
    }

    /// The functions that may get new parameters. Direct calls pass zero for those, but a program
    /// that enters a function in any other way would read garbage.
    fn open_functions(&self) -> impl Iterator<Item = Function> {
        let main = self.module.main();
        self.module.definitions().filter(move |&function| match self.execution {
            Execution::Possible if main.is_some() => {
                Some(function) != main && function.is_only_called()
            }
            execution => execution != Execution::Certain,
        })
    }
}

/// llvm-reduce's options for single reductions.
#[derive(Clone, clap::Args)]
pub struct Options {
    /// The pipeline that the reduction `ir-passes` runs [default: a few of LLVM's clean-ups]
    #[arg(long, value_name = "PIPELINE")]
    pub ir_passes: Option<String>,
    /// The largest function that `inline-call-sites` inlines into several callers; -1 for any
    #[arg(long = "reduce-callsite-inline-threshold", value_name = "INSTRUCTIONS")]
    #[arg(default_value_t = 5, allow_negative_numbers = true)]
    inline_threshold: isize,
}

pub struct Reduction {
    /// llvm-reduce's, where it has the like.
    pub name: &'static str,
    pub plan: fn(&Subject) -> Plan,
}

macro_rules! round {
    ($($name:literal => $plan:path,)*) => { &[$(Reduction { name: $name, plan: $plan }),*] };
}

/// One round, from coarse to fine, so that most attempts are made on a module that is small already.
pub const ROUND: &[Reduction] = round! {
    "other-functions" => functions::all_but_the_focus,
    "strip-debug-info" => debug_info::strip,
    "pipeline-passes" => pipeline::passes,
    "pipeline-syntax" => pipeline::syntax,
    "special-globals" => globals::special,
    "function-bodies" => functions::bodies,
    "unused-globals" => globals::unused,
    "di-metadata" => debug_info::lists,
    // A function that is no longer internal needs no caller to keep it.
    "global-values" => global_properties::linkage,
    "function-bodies" => functions::bodies,
    "blocks-to-arguments" => blocks::to_arguments,
    "merge-blocks" => blocks::merge,
    "instructions-to-arguments" => instructions::to_arguments,
    "unused-arguments" => arguments::unused,
    "unused-globals" => globals::unused,
    "dbg-records" => debug_info::records,
    "metadata" => metadata::attachments,
    "named-metadata" => metadata::named,
    "distinct-metadata" => metadata::distinct,
    "attributes" => attributes::all,
    "target-features-attr" => attributes::target_features,
    "module-data" => module_data::all,
    "function-data" => global_properties::of_functions,
    "global-objects" => global_properties::placement,
    "instruction-flags" => flags::all,
    "volatile" => atomics::volatile,
    "atomic-ordering" => atomics::ordering,
    "syncscopes" => atomics::scopes,
    "operand-bundles" => calls::bundles,
    "aliases" => globals::aliases,
    "ifuncs" => globals::ifuncs,
    "global-initializers" => globals::initializers,
    "global-variables" => globals::variables,
    "functions" => functions::whole,
    "invokes" => calls::invokes,
    "unreachable-basic-blocks" => blocks::unreachable,
    "simplify-conditionals-true" => branches::to_first,
    "simplify-conditionals-false" => branches::to_last,
    "branches-to-return" => branches::to_return,
    "basic-blocks" => blocks::to_zero,
    "merge-blocks" => blocks::merge,
    "simplify-cfg" => passes::simplify_cfg,
    "inline-call-sites" => calls::inline,
    "ir-passes" => passes::chosen,
    "single-passes" => passes::single,
    "promote-allocas" => instructions::promote,
    "instructions" => instructions::to_zero,
    "simplify-instructions" => instructions::simplify,
    "operands-skip" => operands::skip,
    "instructions-to-return" => returns::instructions,
    "arguments-to-return" => returns::arguments,
    "return-values" => returns::nothing,
    "operands-zero" => operands::to_zero,
    "operands-one" => operands::to_one,
    "operands-nan" => operands::to_nan,
    "operands-poison" => operands::to_poison,
    "operands-to-args" => operands::to_arguments,
    "arguments" => arguments::all,
    "opcodes" => opcodes::simpler,
    "sink-defs-to-uses" => instructions::sink,
};

pub fn names() -> Vec<&'static str> {
    let mut seen = HashSet::new();
    ROUND.iter().map(|reduction| reduction.name).filter(|&name| seen.insert(name)).collect()
}
