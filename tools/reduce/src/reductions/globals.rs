//! Removes variables, aliases and ifuncs.

use super::Subject;
use crate::{
    ir::{Module, Value},
    plan::Plan,
};

/// `llvm.used`, `llvm.global_ctors` and the like, which keep other globals alive.
pub fn special(subject: &Subject) -> Plan {
    Plan::each(subject.module.variables().filter(|it| it.is_special()), Value::erase_global)
}

/// Everything but function definitions that nothing refers to.
pub fn unused(subject: &Subject) -> Plan {
    let module = subject.module;
    Plan::once(idle(module).next().is_some(), move || erase_unused(module))
}

pub fn erase_unused(module: Module) {
    // Each variable that goes may have held the last reference to another.
    while idle(module).map(Value::erase_global).count() > 0 {}
}

fn idle(module: Module) -> impl Iterator<Item = Value> {
    let declarations = module.functions().filter(|function| function.is_declaration());
    let variables = module.variables().filter(|variable| !variable.is_special());
    let all = variables.chain(module.aliases()).chain(module.ifuncs()).chain(declarations);
    all.filter(|global| global.is_unused_global())
}

pub fn aliases(subject: &Subject) -> Plan {
    Plan::each(subject.module.aliases(), |alias| alias.replace_global(alias.aliasee()))
}

pub fn ifuncs(subject: &Subject) -> Plan {
    Plan::each(subject.module.ifuncs(), Value::erase_global)
}

/// A program that is run needs its variables defined, so there they become zero.
pub fn initializers(subject: &Subject) -> Plan {
    let is_run = subject.is_run();
    let has_data = |it: &Value| it.initializer().is_some_and(|data| !(is_run && data.is_zero()));
    Plan::each(ordinary_variables(subject).filter(has_data), move |variable| match is_run {
        true => variable.set_initializer(Some(variable.value_type().zero())),
        false => variable.make_declaration(),
    })
}

pub fn variables(subject: &Subject) -> Plan {
    Plan::each(ordinary_variables(subject), |variable| {
        variable.make_declaration();
        variable.erase_global();
    })
}

fn ordinary_variables(subject: &Subject) -> impl Iterator<Item = Value> {
    subject.module.variables().filter(|variable| !variable.is_special())
}
