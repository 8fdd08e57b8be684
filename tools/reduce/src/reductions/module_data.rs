//! Removes the module's source name and its inline assembly.

use super::Subject;
use crate::{ir::Module, plan::Plan};

pub fn all(subject: &Subject) -> Plan {
    let module = subject.module;
    let source = (!module.source_name().is_empty()).then_some(Module::clear_source_name as fn(_));
    let assembly = module.has_assembly().then_some(Module::clear_assembly as fn(_));
    Plan::list(source.into_iter().chain(assembly), move |chosen| {
        chosen.iter().for_each(|clear| clear(module));
    })
}
