//! Questions about a module, and declarations in it.

use crate::{Value, ValueExt, ffi};
use anyhow::{Result, ensure};
use inkwell::{module::Module, types::FunctionType, values::FunctionValue};
use llvm_sys::{core::*, prelude::LLVMValueRef};
use std::iter;

/// What inkwell's [`Module`] lacks.
pub trait ModuleExt<'ir> {
    /// The function `name`, which is declared unless the module has it already.
    ///
    /// It is an error if the name has another type, or belongs to something else: a call would
    /// silently reach the wrong code.
    fn declare(&self, name: &str, signature: FunctionType<'ir>) -> Result<FunctionValue<'ir>>;

    /// Its functions, variables, aliases and ifuncs, in that order, less those that are erased.
    fn globals(&self) -> Vec<Value<'ir>>;

    /// The functions with a body, in sets that call each other directly, callees first.
    fn call_graph_components(&self) -> Vec<Vec<FunctionValue<'ir>>>;
}

impl<'ir> ModuleExt<'ir> for Module<'ir> {
    fn declare(&self, name: &str, signature: FunctionType<'ir>) -> Result<FunctionValue<'ir>> {
        let Some(function) = self.get_function(name) else {
            let (module, text, size) = (self.as_mut_ptr(), name.as_ptr().cast(), name.len());
            // SAFETY: the module and the name are borrowed for these two look-ups.
            let aliased = unsafe {
                !LLVMGetNamedGlobalAlias(module, text, size).is_null()
                    || !LLVMGetNamedGlobalIFunc(module, text, size).is_null()
            };
            ensure!(
                !aliased && self.get_global(name).is_none(),
                "cannot declare the function {name}: a variable, alias or ifunc has that name"
            );
            return Ok(self.add_function(name, signature, None));
        };
        ensure!(
            function.get_type() == signature,
            "cannot declare {name} as {signature}: the module has it as {}",
            function.get_type()
        );
        Ok(function)
    }

    fn globals(&self) -> Vec<Value<'ir>> {
        let list = |first, next: unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef| {
            // SAFETY: the module owns its globals for 'ir, and each gets the `next` of its own list.
            unsafe {
                iter::successors(Value::from_raw(first), move |it| {
                    Value::from_raw(next(it.as_raw()))
                })
            }
        };
        let module = self.as_mut_ptr();
        // SAFETY: the module is borrowed for these calls.
        let lists = unsafe {
            [
                list(LLVMGetFirstFunction(module), LLVMGetNextFunction),
                list(LLVMGetFirstGlobal(module), LLVMGetNextGlobal),
                list(LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias),
                list(LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc),
            ]
        };
        lists.into_iter().flatten().filter(|global| !global.is_erased()).collect()
    }

    fn call_graph_components(&self) -> Vec<Vec<FunctionValue<'ir>>> {
        // SAFETY: the module is borrowed for the call, and owns its functions for 'ir.
        let all =
            ffi::list(|all| unsafe { ffi::passlink_call_graph_components(self.as_mut_ptr(), all) });
        let components = all.split(Option::is_none).filter(|component| !component.is_empty());
        components.map(|component| component.iter().flatten().copied().collect()).collect()
    }
}
