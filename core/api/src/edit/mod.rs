//! Edits that keep every handle alive, and hold a pass to the rules of its kind.
//!
//! What a pass erases waits in a graveyard until the pass returns. Where one of LLVM's utilities
//! frees instructions, it is given copies to free.

mod blocks;
mod calls;
mod claims;
pub mod clone;
mod globals;
mod insert;
mod instructions;
pub mod listings;
mod pipeline;
pub mod signature;
mod ssa;

use crate::{
    Changed, InstructionExt, Kind, PassContext, Unit, Value, ValueExt,
    ffi::{self, Graveyard},
};
use anyhow::{Context, Result, bail, ensure};
use inkwell::{
    basic_block::BasicBlock,
    types::BasicType,
    values::{FunctionValue, InstructionValue},
};
use llvm_sys::{core::LLVMGetTypeContext, prelude::LLVMTypeRef};
use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::{HashMap, HashSet},
};

#[derive(Default)]
pub struct Edits<'ir> {
    graveyard: Cell<Option<Graveyard>>,
    /// A builder points into a block, which must not be rearranged under it.
    building: Cell<bool>,
    normal_edges: RefCell<HashMap<InstructionValue<'ir>, InstructionValue<'ir>>>,
    /// The entries of PHIs that hold a placeholder.
    unset: RefCell<HashSet<(InstructionValue<'ir>, BasicBlock<'ir>)>>,
    /// The globals that constants let go of when the pass returns.
    replaced: RefCell<HashSet<Value<'ir>>>,
    /// The functions that have lost their `tail` marks.
    exposed: RefCell<HashSet<FunctionValue<'ir>>>,
    unit: OnceCell<HashSet<FunctionValue<'ir>>>,
}

impl<'ir> PassContext<'ir> {
    /// Whether the value is in this module and is not erased. Another module may be freed at any time.
    pub(crate) fn owns(&self, value: impl Into<Value<'ir>>) -> bool {
        // SAFETY: the pass manager owns the module for as long as the context lives.
        unsafe { ffi::passlink_belongs_to(value.into(), self.raw.module) }
    }

    fn check_owned(&self, value: impl Into<Value<'ir>>) -> Result<()> {
        let value = value.into();
        ensure!(!value.is_erased(), "this {} was erased already", noun(value));
        ensure!(self.owns(value), "{value} is not part of this module");
        Ok(())
    }

    pub(crate) fn own_type(&self, given: impl BasicType<'ir>) -> Result<LLVMTypeRef> {
        let (raw, own) = (given.as_type_ref(), self.state().module.get_context().raw());
        // SAFETY: the type is live.
        let is_own = unsafe { LLVMGetTypeContext(raw) } == own;
        ensure!(
            is_own && given.is_sized(),
            "this module can hold no {}",
            given.as_basic_type_enum()
        );
        Ok(raw)
    }

    /// The function that holds an instruction, a block or a parameter.
    fn holder(&self, value: impl Into<Value<'ir>>) -> Result<FunctionValue<'ir>> {
        let value = value.into();
        self.check_owned(value)?;
        value.function().with_context(|| format!("{value} is in no function"))
    }

    /// Checks that code in `function` can refer to the value.
    fn check_visible(
        &self,
        value: impl Into<Value<'ir>>,
        function: FunctionValue<'ir>,
    ) -> Result<()> {
        let value = value.into();
        self.check_owned(value)?;
        ensure!(
            value.function().is_none_or(|holder| holder == function),
            "{value} belongs to another function than {}",
            function.name()
        );
        Ok(())
    }

    /// The one function that holds all of these, which are not none and have no repetition.
    fn holder_of_all<T: ValueExt<'ir>>(&self, values: &[T]) -> Result<FunctionValue<'ir>> {
        let function = self.holder(*values.first().context("the list is empty")?)?;
        let mut seen = HashSet::new();
        for &value in values {
            self.check_visible(value, function)?;
            ensure!(seen.insert(value.into()), "{} is in the list twice", value.into());
        }
        Ok(function)
    }

    /// `None` stands for any function.
    pub(crate) fn check_in_unit(&self, function: Option<FunctionValue<'ir>>) -> Result<()> {
        let unit =
            || self.state().edits.unit.get_or_init(|| self.functions.iter().copied().collect());
        match function {
            _ if self.pass.unit() == Unit::Module => Ok(()),
            Some(own) if self.functions.first() == Some(&own) || unit().contains(&own) => Ok(()),
            Some(other) => bail!("edits the function '{}'; only a module pass may", other.name()),
            None => bail!("replaces a global in every function; only a module pass may"),
        }
    }

    /// Checks that this pass may make such an edit, and records it.
    fn will_change(&self, function: FunctionValue<'ir>, changed: Changed) -> Result<()> {
        self.check_no_analysis()?;
        self.check_owned(function)?;
        self.check_in_unit(Some(function))?;
        ensure!(
            changed < Changed::Anything || self.raw.natural_loop.is_none(),
            "a loop pass may not change blocks or edges: use a function pass and `cx.loops`"
        );
        self.changed(function, changed);
        Ok(())
    }

    /// As [`will_change`](Self::will_change), for an edit that moves or erases something.
    pub(crate) fn will_rearrange(
        &self,
        function: FunctionValue<'ir>,
        changed: Changed,
    ) -> Result<Graveyard> {
        self.check_no_builder()?;
        self.will_change(function, changed)?;
        Ok(self.graveyard())
    }

    /// For an edit that only a module pass may make, such as to `add a function`.
    fn will_change_module(&self, edit: &str) -> Result<Graveyard> {
        ensure!(self.pass.unit() == Unit::Module, "only a module pass may {edit}");
        self.check_no_builder()?;
        self.check_no_analysis()?;
        self.state().freshness.module_changed();
        Ok(self.graveyard())
    }

    fn check_no_builder(&self) -> Result<()> {
        ensure!(
            !self.state().edits.building.get(),
            "cannot erase or split inside `insert`: do it after"
        );
        Ok(())
    }

    fn graveyard(&self) -> Graveyard {
        // SAFETY: the pass manager owns both for as long as the context lives.
        let new =
            || unsafe { ffi::passlink_new_graveyard(self.raw.function_analyses, self.raw.module) };
        let graveyard = &self.state().edits.graveyard;
        graveyard.update(|made| made.or_else(|| Some(new())));
        graveyard.get().expect("it was just made")
    }

    fn check_phis(&self) -> Result<()> {
        let is_unset = |&(phi, block): &(InstructionValue<'ir>, BasicBlock<'ir>)| {
            !phi.is_erased() && phi.incoming_from(block).is_some_and(|it| it.kind() == Kind::Poison)
        };
        let describe = |(phi, block): (InstructionValue, BasicBlock)| {
            format!("{} has no value for {}: call `set_incoming`", phi.as_value(), block.as_value())
        };
        let unset = self.state().edits.unset.take().into_iter().filter(is_unset);
        unset.map(describe).min().map_or(Ok(()), |complaint| bail!(complaint))
    }

    /// Completes the edits that had to wait.
    ///
    /// # Safety
    /// No handle of anything erased, or of a constant, is used again.
    pub(crate) unsafe fn finish_edits(&self) -> Result<()> {
        self.check_phis()?;
        // SAFETY: the caller gives up the handles. The graveyard is ours alone, and is freed once.
        unsafe {
            self.write_listings()?;
            let graveyard = self.state().edits.graveyard.take();
            let is_clean = graveyard.is_none_or(|it| ffi::passlink_free_graveyard(it));
            ensure!(is_clean, "an erased instruction, block or global was made an operand again");
        }
        Ok(())
    }
}

fn noun(value: Value) -> String {
    format!("{:?}", value.kind()).to_lowercase()
}
