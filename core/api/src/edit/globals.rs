//! Replacing and erasing functions and variables.

use crate::{Changed, ConstantExt, Kind, PassContext, Value, ValueExt, ffi};
use anyhow::{Result, ensure};
use inkwell::{
    module::Linkage,
    values::{FunctionValue, GlobalValue},
};
use llvm_sys::{comdat::LLVMSetComdat, core::LLVMSetInitializer};
use std::ptr;

impl<'ir> PassContext<'ir> {
    /// Makes a function an external declaration.
    pub fn erase_body(&self, function: FunctionValue<'ir>) -> Result<()> {
        let graveyard = self.will_change_module("erase a body")?;
        self.will_change(function, Changed::Anything)?;
        ffi::passlink_erase_body(graveyard, function);
        Ok(())
    }

    /// Gives a variable a constant of its type to start with. `None` makes it an external declaration.
    pub fn set_initializer(
        &self,
        variable: GlobalValue<'ir>,
        constant: Option<Value<'ir>>,
    ) -> Result<()> {
        let shown = variable.as_value();
        self.check_owned(variable)?;
        ensure!(variable.kind() == Kind::Variable, "{shown} is no variable");
        self.check_no_analysis()?;
        // A new variable has none, and a pass of any kind may add those.
        if variable.initializer().is_some() {
            self.will_change_module("change an initializer")?;
        }
        self.state().freshness.module_changed();
        let Some(constant) = constant else {
            // SAFETY: the module owns the variable.
            unsafe {
                LLVMSetInitializer(shown.as_raw(), ptr::null_mut());
                LLVMSetComdat(shown.as_raw(), ptr::null_mut());
            }
            variable.set_linkage(Linkage::External);
            return Ok(());
        };
        self.check_owned(constant)?;
        let fits =
            constant.is_constant_value() && variable.content_type() == Some(constant.type_of());
        ensure!(fits, "{shown} cannot start as {constant}");
        // SAFETY: the module owns the variable, and this is a constant of its type.
        unsafe { LLVMSetInitializer(shown.as_raw(), constant.as_raw()) };
        Ok(())
    }

    /// Erases a function, variable, alias or ifunc that is unused or has been
    /// [replaced](Self::replace_uses). Its name is free at once. inkwell's walks meet it, as a
    /// declaration with no name, until the pass returns.
    pub fn erase_global(&self, global: impl Into<Value<'ir>>) -> Result<()> {
        let global = global.into();
        self.check_owned(global)?;
        ensure!(global.is_global(), "{global} is no global");
        let graveyard = self.will_change_module("erase a global")?;
        let is_replaced = self.state().edits.replaced.borrow().contains(&global);
        let lets_go = |user: Value<'ir>| match user.function() {
            Some(function) => function.as_value() == global,
            None => user == global || is_replaced && !user.is_global(),
        };
        ensure!(
            global.uses().iter().all(|it| lets_go(it.user)),
            "cannot erase {global}: it is in use"
        );
        ffi::passlink_erase_global(graveyard, global);
        Ok(())
    }

    pub(super) fn replace_global(&self, old: Value<'ir>, new: Value<'ir>) -> Result<()> {
        self.check_owned(old)?;
        ensure!(new.is_constant_value(), "cannot replace {old} with {new}, which is no constant");
        let graveyard = self.will_change_module("replace a global")?;
        for function in old.users().into_iter().filter_map(ValueExt::function) {
            self.changed(function, Changed::Instructions);
        }
        self.state().edits.replaced.borrow_mut().insert(old);
        ffi::passlink_replace_uses(graveyard, old, new);
        Ok(())
    }
}
