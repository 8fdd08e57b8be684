//! Removes variables, aliases and ifuncs.

use super::Subject;
use crate::{
    edits::{erase_global, is_special, make_declaration},
    module::{Cx, Function, Module, Value},
    plan::Plan,
};
use passlink::prelude::*;

/// `llvm.used`, `llvm.global_ctors` and the like, which keep other globals alive.
pub fn special(subject: &Subject) -> Plan {
    Plan::each(subject.module.of_kind(Kind::Variable).filter(|&it| is_special(it)), erase_global)
}

/// Everything but function definitions that nothing refers to.
pub fn unused(subject: &Subject) -> Plan {
    let module = subject.module;
    Plan::once(idle(module).next().is_some(), move |cx| erase_unused(cx, module))
}

pub fn erase_unused(cx: &Cx, module: Module) {
    // Each variable that goes may have held the last reference to another.
    while idle(module).filter(|&global| cx.erase_global(global).is_ok()).count() > 0 {}
}

fn idle(module: Module) -> impl Iterator<Item = Value> {
    let may_go = |&global: &Value| {
        global.to().map_or_else(|| !is_special(global), |it: Function| !it.has_body())
    };
    // Functions come first in the list, and are best looked at after the tables that hold them.
    module.globals().into_iter().rev().filter(|global| !global.is_used()).filter(may_go)
}

pub fn aliases(subject: &Subject) -> Plan {
    Plan::each(subject.module.of_kind(Kind::Alias), |cx, alias| {
        cx.replace_uses(alias, alias.operand(0).context("no aliasee")?)?;
        cx.erase_global(alias)
    })
}

pub fn ifuncs(subject: &Subject) -> Plan {
    Plan::each(subject.module.of_kind(Kind::Ifunc), erase_global)
}

/// A program that is run needs its variables defined, so there they become zero.
pub fn initializers(subject: &Subject) -> Plan {
    let is_run = subject.is_run();
    let has_data = |it: &Value| it.initializer().is_some_and(|data| !(is_run && data.is_zero()));
    Plan::each(ordinary_variables(subject).filter(has_data), move |cx, variable| {
        match variable.content_type().and_then(Type::zero).filter(|_| is_run) {
            Some(zero) => cx.set_initializer(variable.to().context("no variable")?, zero),
            None => make_declaration(cx, variable),
        }
    })
}

pub fn variables(subject: &Subject) -> Plan {
    Plan::each(ordinary_variables(subject), |cx, variable| {
        make_declaration(cx, variable).and_then(|()| erase_global(cx, variable))
    })
}

fn ordinary_variables(subject: &Subject) -> impl Iterator<Item = Value> {
    subject.module.of_kind(Kind::Variable).filter(|&variable| !is_special(variable))
}
