//! Analyses, and keeping their answers right while a pass edits.
//!
//! A pass never holds one of LLVM's results. It asks the context, which first drops whatever the
//! edits since the last question have outdated.

pub mod custom;
pub mod dominance;
mod frequency;
pub mod memory;

use crate::{
    Changed, PassContext,
    ffi::{self, Analyses},
};
use anyhow::{Result, bail, ensure};
use inkwell::{
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionValue},
};
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

/// What one run of a pass has edited.
#[derive(Default)]
pub struct Freshness<'ir> {
    changed: Cell<Option<Changed>>,
    /// The edits that LLVM's manager has not heard of.
    unreported: RefCell<HashMap<FunctionValue<'ir>, Changed>>,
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
        if changed != Changed::Nothing {
            self.state().freshness.record(changed);
            let mut unreported = self.state().freshness.unreported.borrow_mut();
            let entry = unreported.entry(function).or_insert(changed);
            *entry = changed.max(*entry);
        }
    }

    /// Says that `function` may now read or write any memory, or never return.
    /// [`insert`](Self::insert) does so by itself.
    ///
    /// This drops the attributes that deny it, such as `memory(none)`, from the function, its direct
    /// calls and everything that reaches it through them. Otherwise LLVM would merge or delete those
    /// calls. `nounwind` stays: the new code must not throw.
    pub fn add_side_effect(&self, function: FunctionValue<'ir>) {
        self.changed(function, Changed::Instructions);
        ffi::passlink_add_side_effect(self.manager(), function, self.function_of_running_loop());
    }

    /// Checks that this pass may make such an edit, and records it.
    pub(crate) fn will_change(&self, function: FunctionValue<'ir>, changed: Changed) -> Result<()> {
        if let Some(analysis) = self.state().freshness.custom.running() {
            bail!("the analysis {analysis} may not edit IR");
        }
        ensure!(
            changed < Changed::Anything || self.raw.natural_loop.is_none(),
            "a loop pass may not change blocks or edges: use a function pass and `cx.loops`"
        );
        self.changed(function, changed);
        Ok(())
    }

    /// Call it before an instruction goes.
    pub(crate) fn forget(&self, instruction: InstructionValue<'ir>) {
        ffi::passlink_forget(self.manager(), instruction);
    }

    /// LLVM's manager, with nothing stale about `function`.
    pub(crate) fn analyses(&self, function: FunctionValue<'ir>) -> Analyses {
        let manager = self.manager();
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

    /// As [`analyses`](Self::analyses); `None` for a block of no function.
    pub(crate) fn analyses_of(&self, block: BasicBlock<'ir>) -> Option<Analyses> {
        block.get_parent().map(|function| self.analyses(function))
    }

    fn manager(&self) -> Analyses {
        Analyses(self.raw.function_analyses)
    }

    fn function_of_running_loop(&self) -> Option<FunctionValue<'ir>> {
        self.running_loop()?.header().get_parent()
    }
}
