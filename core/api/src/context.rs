//! What a running pass knows beside its unit of IR.

use crate::{Changed, Loop, Pass, pass::Body};
use anyhow::Result;
use inkwell::{module::Module, values::FunctionValue};
use llvm_sys::prelude::LLVMModuleRef;
use std::{ffi::c_void, mem::ManuallyDrop, ptr::NonNull};

/// LLVM's objects for one run of a pass.
#[doc(hidden)]
#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawUnit {
    pub module: LLVMModuleRef,
    /// `llvm::FunctionAnalysisManager`.
    pub function_analyses: NonNull<c_void>,
    /// `llvm::ModuleAnalysisManager`, for a module pass.
    pub module_analyses: Option<NonNull<c_void>>,
    /// `llvm::Loop`, for a loop pass.
    pub natural_loop: Option<NonNull<c_void>>,
}

/// The surroundings of a running pass.
pub struct PassContext<'ir> {
    pub(crate) pass: &'static Pass,
    pub(crate) raw: RawUnit,
    module: ManuallyDrop<Module<'ir>>,
    functions: &'ir [FunctionValue<'ir>],
}

impl<'ir> PassContext<'ir> {
    /// # Safety
    /// `raw` and `functions` are the unit that a pass manager is running `pass` on, and they
    /// outlive the context.
    #[doc(hidden)]
    pub unsafe fn new(
        pass: &'static Pass,
        raw: RawUnit,
        functions: &'ir [FunctionValue<'ir>],
    ) -> Self {
        // SAFETY: the pass manager owns the module, so the handle is never dropped.
        let module = ManuallyDrop::new(unsafe { Module::new(raw.module) });
        Self { pass, raw, module, functions }
    }

    #[doc(hidden)]
    pub fn run(&self) -> Result<Changed> {
        match self.pass.body {
            Body::Module(run) => run(self.module(), self),
            Body::Cgscc(run) => run(self.functions, self),
            Body::Function(run) => run(self.functions[0], self),
            Body::Loop(run) => run(Loop::new(self.raw.natural_loop.expect("a loop")), self),
            Body::Pipeline(..) => unreachable!("a pipeline becomes LLVM's passes when parsed"),
        }
    }

    /// The module that holds the unit.
    pub fn module(&self) -> &Module<'ir> {
        &self.module
    }

    /// The functions that this run is for: those with a body, less runtimes and helpers and, in a
    /// stage, less those that have had this pass.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionValue<'ir>> + use<'ir> {
        self.functions.iter().copied()
    }
}
