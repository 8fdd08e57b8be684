//! Gives the properties of globals their default values.

use super::Subject;
use crate::{
    ir::{Value, ValueKind},
    plan::Plan,
};
use llvm_sys::{
    LLVMDLLStorageClass::LLVMDefaultStorageClass, LLVMLinkage::LLVMExternalLinkage,
    LLVMThreadLocalMode::LLVMNotThreadLocal, LLVMUnnamedAddr::LLVMNoUnnamedAddr,
    LLVMVisibility::LLVMDefaultVisibility,
};

/// Whether a global has it, and how to clear it.
type Property = (fn(Value) -> bool, fn(Value));

const LINKAGE: &[Property] = &[
    (|it| it.linkage() != LLVMExternalLinkage, |it| it.set_linkage(LLVMExternalLinkage)),
    (|it| it.visibility() != LLVMDefaultVisibility, |it| it.set_visibility(LLVMDefaultVisibility)),
    (Value::is_dso_local, Value::clear_dso_local),
    (|it| it.unnamed_addr() != LLVMNoUnnamedAddr, |it| it.set_unnamed_addr(LLVMNoUnnamedAddr)),
    (
        |it| it.dll_storage() != LLVMDefaultStorageClass,
        |it| it.set_dll_storage(LLVMDefaultStorageClass),
    ),
    (|it| is_variable(it) && it.is_thread_local(), |it| it.set_thread_local(LLVMNotThreadLocal)),
];

const PLACEMENT: &[Property] = &[
    (Value::has_section, Value::clear_section),
    (Value::has_comdat, Value::clear_comdat),
    (|it| it.alignment() != 0, |it| it.set_alignment(0)),
    (
        |it| is_variable(it) && it.is_externally_initialized(),
        |it| it.set_externally_initialized(false),
    ),
];

const OF_FUNCTIONS: &[Property] = &[
    (Value::has_personality, |it| it.set_personality(None)),
    (Value::has_prefix, |it| it.set_prefix(None)),
    (Value::has_prologue, |it| it.set_prologue(None)),
    (Value::has_collector, Value::clear_collector),
    (
        |it| it.convention() != 0,
        |it| {
            it.set_convention(0);
            it.direct_calls().for_each(|call| call.set_call_convention(0));
        },
    ),
];

pub fn linkage(subject: &Subject) -> Plan {
    plan(subject.module.globals(), LINKAGE)
}

pub fn placement(subject: &Subject) -> Plan {
    plan(subject.module.functions().chain(subject.module.variables()), PLACEMENT)
}

pub fn of_functions(subject: &Subject) -> Plan {
    plan(subject.module.functions(), OF_FUNCTIONS)
}

fn plan(globals: impl Iterator<Item = Value>, properties: &'static [Property]) -> Plan {
    let sites = globals.filter(|global| !global.is_special()).flat_map(|global| {
        properties
            .iter()
            .filter(move |(has, _)| has(global))
            .map(move |&(_, clear)| (global, clear))
    });
    Plan::each_with(sites, |global, clear| clear(global))
}

fn is_variable(global: Value) -> bool {
    global.kind() == ValueKind::LLVMGlobalVariableValueKind
}
