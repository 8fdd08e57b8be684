//! Gives the properties of globals their default values.

use super::Subject;
use crate::{
    edits::{direct_calls, is_special, raw},
    module::Value,
    plan::Plan,
};
use llvm_sys::{
    LLVMDLLStorageClass::LLVMDefaultStorageClass,
    LLVMLinkage::LLVMExternalLinkage,
    LLVMThreadLocalMode::LLVMNotThreadLocal,
    LLVMUnnamedAddr::LLVMNoUnnamedAddr,
    LLVMVisibility::LLVMDefaultVisibility,
    comdat::{LLVMGetComdat, LLVMSetComdat},
    core::*,
};
use passlink::{Kind, ModuleExt, ValueExt};
use std::ptr::null_mut;

unsafe extern "C" {
    safe fn passlink_reduce_is_dso_local(global: Value) -> bool;
    safe fn passlink_reduce_clear_dso_local(global: Value);
}

/// Whether a global has it, and how to clear it.
type Property = (fn(Value) -> bool, fn(Value));

/// From the C API's getter, what that gives by default, the setter, and what that takes for it.
macro_rules! property {
    ($get:ident == $usual:expr, $set:ident = $default:expr) => {
        (|it| raw!($get(it)) != $usual, |it| raw!($set(it, $default)))
    };
    ($get:ident, $set:ident = $default:expr) => {
        property!($get == $default, $set = $default)
    };
}

const LINKAGE: &[Property] = &[
    property!(LLVMGetLinkage, LLVMSetLinkage = LLVMExternalLinkage),
    property!(LLVMGetVisibility, LLVMSetVisibility = LLVMDefaultVisibility),
    (|it| passlink_reduce_is_dso_local(it), |it| passlink_reduce_clear_dso_local(it)),
    property!(LLVMGetUnnamedAddress, LLVMSetUnnamedAddress = LLVMNoUnnamedAddr),
    property!(LLVMGetDLLStorageClass, LLVMSetDLLStorageClass = LLVMDefaultStorageClass),
    (
        |it| it.kind() == Kind::Variable && raw!(LLVMIsThreadLocal(it)) != 0,
        |it| raw!(LLVMSetThreadLocalMode(it, LLVMNotThreadLocal)),
    ),
];

const PLACEMENT: &[Property] = &[
    (|it| !raw!(LLVMGetSection(it)).is_null(), |it| raw!(LLVMSetSection(it, c"".as_ptr()))),
    (|it| !raw!(LLVMGetComdat(it)).is_null(), |it| raw!(LLVMSetComdat(it, null_mut()))),
    property!(LLVMGetAlignment, LLVMSetAlignment = 0),
    (
        |it| it.kind() == Kind::Variable && raw!(LLVMIsExternallyInitialized(it)) != 0,
        |it| raw!(LLVMSetExternallyInitialized(it, 0)),
    ),
];

const OF_FUNCTIONS: &[Property] = &[
    property!(LLVMHasPersonalityFn == 0, LLVMSetPersonalityFn = null_mut()),
    property!(LLVMHasPrefixData == 0, LLVMSetPrefixData = null_mut()),
    property!(LLVMHasPrologueData == 0, LLVMSetPrologueData = null_mut()),
    (|it| !raw!(LLVMGetGC(it)).is_null(), |it| raw!(LLVMSetGC(it, null_mut()))),
    (
        |it| raw!(LLVMGetFunctionCallConv(it)) != 0,
        |it| {
            raw!(LLVMSetFunctionCallConv(it, 0));
            let calls = it.to().into_iter().flat_map(direct_calls);
            calls.for_each(|call| raw!(LLVMSetInstructionCallConv(call, 0)));
        },
    ),
];

pub fn linkage(subject: &Subject) -> Plan {
    plan(subject.module.globals().into_iter(), LINKAGE)
}

pub fn placement(subject: &Subject) -> Plan {
    plan(
        subject.module.of_kind(Kind::Function).chain(subject.module.of_kind(Kind::Variable)),
        PLACEMENT,
    )
}

pub fn of_functions(subject: &Subject) -> Plan {
    plan(subject.module.of_kind(Kind::Function), OF_FUNCTIONS)
}

fn plan(globals: impl Iterator<Item = Value>, properties: &'static [Property]) -> Plan {
    let sites = globals.filter(|&global| !is_special(global)).flat_map(|global| {
        properties
            .iter()
            .filter(move |(has, _)| has(global))
            .map(move |&(_, clear)| (global, clear))
    });
    Plan::each_with(sites, |_, global, clear| {
        clear(global);
        Ok(())
    })
}
