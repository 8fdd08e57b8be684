//! What a running pass knows beside its unit of IR.

use crate::{
    Changed, Loop, Pass, Phase, Unit,
    analysis::Freshness,
    edit::{Edits, listings::Listings},
    ffi::{self, Analyses},
    job::{Collected, Job},
    pass::Body,
    watch,
};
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
    pub(crate) function_analyses: Analyses,
    /// `llvm::ModuleAnalysisManager`, for a module pass.
    pub(crate) module_analyses: Option<NonNull<c_void>>,
    /// `llvm::Loop`, for a loop pass.
    pub(crate) natural_loop: Option<NonNull<c_void>>,
    /// `llvm::TargetMachine`, or null.
    pub(crate) target: *mut c_void,
}
crate::mirrors!(RawUnit, PasslinkRawUnit);

/// The surroundings of a running pass: through it a pass edits IR, asks analyses and makes remarks.
///
/// Edits made through the context keep every handle valid until the pass returns, and keep the
/// answers of analyses right. Report any other edit with [`changed`](Self::changed) before asking
/// again.
pub struct PassContext<'ir> {
    pub(crate) pass: &'static Pass,
    pub(crate) raw: RawUnit,
    pub(crate) job: Job,
    pub(crate) functions: &'ir [FunctionValue<'ir>],
    /// Of `'ir` in truth. Naming it would make the context invariant, and every pass would have to
    /// spell out one lifetime for its two parameters.
    state: State<'static>,
}

pub(crate) struct State<'ir> {
    pub module: ManuallyDrop<Module<'ir>>,
    pub collected: Collected,
    pub edits: Edits<'ir>,
    pub listings: Listings<'ir>,
    pub freshness: Freshness<'ir>,
}

impl<'ir> PassContext<'ir> {
    /// # Safety
    /// `raw` and `functions` are the unit that a pass manager is running `pass` on, and they
    /// outlive the context.
    #[doc(hidden)]
    pub unsafe fn new(
        pass: &'static Pass,
        job: Job,
        raw: RawUnit,
        functions: &'ir [FunctionValue<'ir>],
    ) -> Self {
        // SAFETY: the pass manager owns the module, so the handle is never dropped.
        let module = ManuallyDrop::new(unsafe { Module::new(raw.module) });
        let (collected, edits, listings, freshness) = Default::default();
        let state = State { module, collected, edits, listings, freshness };
        Self { pass, job, raw, functions, state }
    }

    pub(crate) fn state(&self) -> &State<'ir> {
        // SAFETY: only the lifetime differs. The state holds handles into the pass's module, which
        // outlives the context however short a caller makes 'ir.
        unsafe { &*(&raw const self.state).cast() }
    }

    #[doc(hidden)]
    pub fn run(&self) -> Result<Changed> {
        let run = || match self.pass.body {
            Body::Module(run) => run(self.module(), self),
            Body::Cgscc(run) => run(self.functions, self),
            Body::Function(run) => run(self.functions[0], self),
            Body::Loop(run) => run(self.running_loop().expect("a loop"), self),
            Body::Pipeline(..) => unreachable!("a pipeline becomes LLVM's passes when parsed"),
        };
        let changed = if self.pass.unit() == Unit::Module {
            run()?
        } else {
            // SAFETY: only a module pass can erase a function.
            let (changed, edited) = unsafe { watch::edits(run) };
            changed.and_then(|changed| {
                edited.into_iter().try_for_each(|it| self.check_in_unit(it)).map(|()| changed)
            })?
        };
        self.write_records();
        // SAFETY: the pass has returned, and 'ir kept it from storing a handle. One in a cached
        // analysis goes with that result, which the edits invalidate.
        unsafe { self.finish_edits() }?;
        Ok(changed.max(self.state().freshness.changed()))
    }

    pub(crate) fn running_loop(&self) -> Option<Loop<'ir>> {
        // SAFETY: the loop pass manager owns the loop for as long as the context lives.
        self.raw
            .natural_loop
            .map(|raw| Loop::with_header(unsafe { ffi::passlink_loop_header(raw) }))
    }

    /// The module that holds the unit.
    pub fn module(&self) -> &Module<'ir> {
        // Through it an analysis may find a function that nothing keeps alive.
        watch::will_read(None);
        &self.state().module
    }

    /// The functions that this run is for: those with a body, less runtimes, the plugin's helpers
    /// and those that opt out of its instrumentation. In a stage, less those that have had this pass.
    pub fn functions(&self) -> impl ExactSizeIterator<Item = FunctionValue<'ir>> + use<'ir> {
        watch::will_read(None);
        self.functions.iter().copied()
    }
}

/// Edits a module that is in no pipeline, as a module pass would. What it holds is never freed.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Editor(RawUnit);

impl Editor {
    pub fn new(module: &'static Module<'static>) -> Self {
        // SAFETY: the module lasts as long as the process.
        Self(unsafe { ffi::passlink_open_unit(module.as_mut_ptr()) })
    }

    /// # Safety
    /// Afterwards, nobody uses a handle of what `edit` has erased, or of a constant that held it.
    pub unsafe fn edit(self, edit: impl FnOnce(&PassContext<'static>)) -> Result<()> {
        static PASS: Pass = Pass::module("edit", |_, _| Ok(Changed::Nothing));
        let job = Job { plugin: None, level: None, phase: Phase::NoLto, output: || None };
        // SAFETY: the unit lasts as long as the process, and the caller gives up the handles.
        unsafe {
            let context = PassContext::new(&PASS, job, self.0, &[]);
            edit(&context);
            let outcome = context.finish_edits();
            ffi::passlink_clear_analyses(&self.0);
            outcome
        }
    }
}
