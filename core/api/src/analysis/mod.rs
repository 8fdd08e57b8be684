//! Analyses, and keeping their answers right while a pass edits.
//!
//! A pass never holds one of LLVM's results. It asks the context, which first drops whatever the
//! edits since the last question have outdated.

pub mod clobber;
pub mod custom;
pub mod dominance;
pub mod evolution;
mod frequency;
pub mod memory;
pub mod target;
pub mod values;

use crate::{
    Changed, PassContext, Value, ValueExt,
    ffi::{self, Analyses},
};
use anyhow::{Result, bail};
use inkwell::values::FunctionValue;
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    ffi::c_void,
};

/// What one run of a pass has edited.
#[derive(Default)]
pub struct Freshness<'ir> {
    changed: Cell<Option<Changed>>,
    /// The edits that LLVM's manager has not heard of.
    unreported: RefCell<HashMap<FunctionValue<'ir>, Changed>>,
    /// The entry that was last made there. Most edits are like the one before.
    latest: Cell<Option<(FunctionValue<'ir>, Changed)>>,
    custom: custom::State<'ir>,
}

impl Freshness<'_> {
    pub fn changed(&self) -> Changed {
        self.changed.get().unwrap_or(Changed::Nothing)
    }

    pub fn module_changed(&self) {
        self.record(Changed::Instructions);
    }

    fn record(&self, changed: Changed) {
        self.changed.set(Some(self.changed().max(changed)));
        self.custom.outdate();
    }
}

impl<'ir> PassContext<'ir> {
    /// Reports an edit that was made with inkwell alone, so that analyses see it.
    ///
    /// They are computed again at the next question, so to stay linear on a large function, ask
    /// first and edit after.
    pub fn changed(&self, function: FunctionValue<'ir>, changed: Changed) {
        let freshness = &self.state().freshness;
        if changed == Changed::Nothing {
            return;
        }
        freshness.record(changed);
        if freshness.latest.get().is_none_or(|(last, known)| last != function || known < changed) {
            let mut unreported = freshness.unreported.borrow_mut();
            let entry = unreported.entry(function).or_insert(changed);
            *entry = changed.max(*entry);
            freshness.latest.set(Some((function, *entry)));
        }
    }

    /// Says that `function` may now read or write any memory, or never return.
    /// [`insert`](Self::insert) does so by itself.
    ///
    /// This drops the attributes that deny it, such as `memory(none)`, from the function, its direct
    /// calls and everything that reaches it through them. Otherwise LLVM would merge or delete those
    /// calls. `nounwind` stays: the new code must not throw.
    pub fn add_side_effect(&self, function: FunctionValue<'ir>) {
        self.expect_own(function);
        self.changed(function, Changed::Instructions);
        ffi::passlink_add_side_effect(self.manager(), function, self.function_of_running_loop());
    }

    /// The `llvm::FunctionAnalysisManager` of the pipeline, with nothing stale about `function`, for a
    /// C++ file in the pass's crate. After that code has edited, call [`changed`](Self::changed).
    pub fn analysis_manager(&self, function: FunctionValue<'ir>) -> *mut c_void {
        self.analyses(function).0.as_ptr()
    }

    pub(crate) fn check_no_analysis(&self) -> Result<()> {
        let running = self.state().freshness.custom.running();
        running.map_or(Ok(()), |analysis| bail!("the analysis {analysis} may not edit IR"))
    }

    /// LLVM's manager, with nothing stale about `function`.
    pub(crate) fn analyses(&self, function: FunctionValue<'ir>) -> Analyses {
        self.expect_own(function);
        let manager = self.manager();
        self.state().freshness.latest.take();
        match self.state().freshness.unreported.borrow_mut().remove(&function) {
            None => {}
            Some(_) if self.function_of_running_loop() == Some(function) => {
                ffi::passlink_invalidate_in_loop(manager, function);
            }
            Some(changed) => {
                ffi::passlink_invalidate(manager, function, changed < Changed::Anything)
            }
        }
        manager
    }

    /// As [`analyses`](Self::analyses), for the function that holds a block or an instruction.
    pub(crate) fn analyses_of(&self, site: impl Into<Value<'ir>>) -> Option<Analyses> {
        site.into().function().map(|function| self.analyses(function))
    }

    /// The manager knows a function by its address, and would outlive another module's.
    fn expect_own(&self, function: FunctionValue<'ir>) {
        assert!(self.owns(function), "'{}' is erased, or in another module", function.name());
    }

    fn manager(&self) -> Analyses {
        self.raw.function_analyses
    }

    fn function_of_running_loop(&self) -> Option<FunctionValue<'ir>> {
        self.running_loop()?.header().function()
    }
}
