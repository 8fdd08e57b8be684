//! Removes functions, or their bodies.

use super::{Subject, globals};
use crate::{
    edits::{direct_calls, erase, erase_global, is_removable, make_declaration},
    module::Value,
    plan::Plan,
};
use passlink::ValueExt;

/// Goes straight to the function that the failing pass was working on.
pub fn all_but_the_focus(subject: &Subject) -> Plan {
    let module = subject.module;
    let name = subject.focus.as_ref().filter(|_| !subject.is_run());
    let focus = name.and_then(|name| module.get_functions().find(|it| it.name_bytes() == *name));
    let others = move || module.definitions().filter(move |&function| Some(function) != focus);
    Plan::once(focus.is_some() && others().next().is_some(), move |cx| {
        others().for_each(|function| _ = make_declaration(cx, function.into()));
        globals::erase_unused(cx, module);
    })
}

pub fn bodies(subject: &Subject) -> Plan {
    Plan::each(subject.module.definitions().map(Value::from), make_declaration)
}

/// The calls of a function go with it, and null stands in for its other uses.
pub fn whole(subject: &Subject) -> Plan {
    Plan::each(subject.module.get_functions(), |cx, function| {
        make_declaration(cx, function.into())?;
        direct_calls(function).filter(|&it| is_removable(it)).try_for_each(|it| erase(cx, it))?;
        erase_global(cx, function.into())
    })
}
