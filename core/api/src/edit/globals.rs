//! Replacing and erasing functions and variables.

use crate::{Changed, ConstantExt, Kind, PassContext, Value, ValueExt, ffi};
use anyhow::{Result, ensure};
use inkwell::values::GlobalValue;
use llvm_sys::core::LLVMSetInitializer;

impl<'ir> PassContext<'ir> {
    /// Makes a function or a variable an external declaration.
    pub fn erase_definition(&self, global: impl Into<Value<'ir>>) -> Result<()> {
        let global = global.into();
        self.check_owned(global)?;
        ensure!(
            matches!(global.kind(), Kind::Function | Kind::Variable),
            "{global} cannot be a declaration"
        );
        let is_named =
            global.uses().iter().any(|it| matches!(it.user.kind(), Kind::Alias | Kind::Ifunc));
        ensure!(!is_named, "{global} cannot be a declaration, since an alias or ifunc names it");
        ffi::passlink_erase_definition(self.will_change_module("erase a definition")?, global);
        Ok(())
    }

    /// Gives a variable a constant of its type to start with. Only a module pass may change one.
    pub fn set_initializer(
        &self,
        variable: GlobalValue<'ir>,
        constant: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let (variable, constant) = (variable.as_value(), constant.into());
        self.check_no_analysis()?;
        self.check_owned(variable).and(self.check_owned(constant))?;
        let fits =
            constant.is_constant_value() && variable.content_type() == Some(constant.type_of());
        ensure!(fits && variable.kind() == Kind::Variable, "{variable} cannot start as {constant}");
        if variable.initializer().is_some() {
            self.will_change_module("change an initializer")?;
        }
        self.state().freshness.module_changed();
        // SAFETY: the module owns the variable, and this is a constant of its type.
        unsafe { LLVMSetInitializer(variable.as_raw(), constant.as_raw()) };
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
            self.hands_on(function, new);
        }
        self.state().edits.replaced.borrow_mut().insert(old);
        ffi::passlink_replace_uses(graveyard, old, new);
        Ok(())
    }
}
