//! Removes functions, or their bodies.

use super::{Subject, globals};
use crate::{ir::Value, plan::Plan};

/// Goes straight to the function that the failing pass was working on.
pub fn all_but_the_focus(subject: &Subject) -> Plan {
    let module = subject.module;
    let focus =
        subject.focus.as_ref().filter(|_| !subject.is_run()).and_then(|it| module.function(it));
    let others = move || module.definitions().filter(move |&function| Some(function) != focus);
    Plan::once(focus.is_some() && others().next().is_some(), move || {
        others().for_each(Value::make_declaration);
        globals::erase_unused(module);
    })
}

pub fn bodies(subject: &Subject) -> Plan {
    Plan::each(subject.module.definitions(), Value::make_declaration)
}

/// The calls of a function go with it, and null stands in for its other uses.
pub fn whole(subject: &Subject) -> Plan {
    Plan::each(subject.module.functions(), |function| {
        function.make_declaration();
        let calls: Vec<_> = function.direct_calls().filter(|call| call.is_removable()).collect();
        let mut erased = std::collections::HashSet::new();
        calls.into_iter().filter(|&call| erased.insert(call)).for_each(Value::erase);
        function.erase_global();
    })
}
