//! Which functions a pass edits, and an analysis looks into. `cpp/watch.cpp` speaks for inkwell.

use crate::{Kind, Value, ValueExt};
use inkwell::values::FunctionValue;
use llvm_sys::prelude::LLVMValueRef;
use std::cell::{Cell, RefCell};

/// A function, or null for any.
type Place = LLVMValueRef;

thread_local! {
    static EDITED: RefCell<Option<Vec<Place>>> = const { RefCell::new(None) };
    /// The function that an analysis is about, until that analysis looks beyond it.
    static CONFINED_TO: Cell<Option<Place>> = const { Cell::new(None) };
    static HAS_MET_FLEETING: Cell<bool> = const { Cell::new(false) };
}

/// Also returns the functions that `run` has edited with inkwell, where `None` stands for any.
///
/// # Safety
/// Those functions live for `'ir`.
pub unsafe fn edits<'ir, T>(run: impl FnOnce() -> T) -> (T, Vec<Option<FunctionValue<'ir>>>) {
    let outer = EDITED.replace(Some(Vec::new()));
    let result = run();
    let edited = EDITED.replace(outer).into_iter().flatten();
    // SAFETY: the caller vouches for the functions.
    (result, edited.map(|raw| unsafe { Value::from_raw(raw) }?.to()).collect())
}

/// Also returns whether `run` has looked at no code but that of `function`.
pub fn confined<T>(function: FunctionValue, run: impl FnOnce() -> T) -> (T, bool) {
    let outer = CONFINED_TO.replace(Some(function.as_value().as_raw()));
    let result = run();
    let has_stayed = CONFINED_TO.get().is_some();
    CONFINED_TO.set(outer.filter(|_| has_stayed));
    (result, has_stayed)
}

/// Also returns whether all that `run` has been given lasts for as long as the IR stays the same.
pub fn lasting<T>(run: impl FnOnce() -> T) -> (T, bool) {
    let outer = HAS_MET_FLEETING.replace(false);
    let result = run();
    (result, !HAS_MET_FLEETING.replace(outer || HAS_MET_FLEETING.get()))
}

/// Says that the running analyses get something that lasts only until the pass returns.
pub fn meets_fleeting() {
    HAS_MET_FLEETING.set(true);
}

/// LLVM may free a constant that no code refers to, and does not count that as a change.
pub fn computed(value: &Value) {
    if matches!(value.kind(), Kind::Expression | Kind::Aggregate) {
        meets_fleeting();
    }
}

/// `None` stands for any function.
#[inline]
pub fn will_read(function: Option<FunctionValue>) {
    CONFINED_TO
        .update(|own| own.filter(|&own| function.is_some_and(|it| it.as_value().as_raw() == own)));
}

#[unsafe(no_mangle)]
extern "C" fn passlink_will_read(function: Option<FunctionValue>) {
    will_read(function);
}

#[unsafe(no_mangle)]
extern "C" fn passlink_will_edit(function: Place) {
    EDITED.with_borrow_mut(|edited| {
        if let Some(edited) = edited.as_mut().filter(|all| all.last() != Some(&function)) {
            edited.push(function);
        }
    });
}
