//! The link that LLVM is running: `cpp/full.cpp`.

use anyhow::Result;
use llvm_sys::prelude::LLVMModuleRef;
use passlink::{
    bytes::{Buffer, BufferRef, Bytes},
    inkwell::module::Module,
};
use passlink_schedule::{
    frame::{self, Link},
    span::Cut,
};
use std::{ffi::c_void, mem::ManuallyDrop, ops::Deref};

/// `PasslinkFullFacts`.
#[repr(C)]
pub struct Facts {
    pub observed: bool,
    pub relocatable: bool,
    pub emulated_tls: bool,
    pub custom_pipeline: bool,
    pub reads_profile: bool,
    pub loads_plugins: bool,
    pub exports_types: bool,
    pub threads: u32,
}

/// `PasslinkRun`.
#[repr(C)]
struct Run {
    verify_before: bool,
    verify_after: bool,
    compile: bool,
}

unsafe extern "C" {
    safe fn passlink_full_facts() -> Facts;
    safe fn passlink_full_given_options(names: BufferRef);
    safe fn passlink_full_llvm_arguments(words: BufferRef);
    safe fn passlink_full_describe(settings: BufferRef);
    fn passlink_full_take_over(body: extern "C" fn(*mut c_void), context: *mut c_void);
    fn passlink_full_run(module: LLVMModuleRef, run: Run, object: BufferRef, error: BufferRef);
    safe fn passlink_full_diagnostics() -> usize;
    safe fn passlink_full_emit(partition: usize, object: Bytes, error: BufferRef);
    fn passlink_full_clear_sizes(object: *mut u8, size: usize, suffix: Bytes);
    safe fn passlink_full_load(bitcode: Bytes, error: BufferRef) -> LLVMModuleRef;
    fn passlink_full_unload(module: LLVMModuleRef);
    fn passlink_full_join(
        module: LLVMModuleRef,
        partitions: *const Bytes,
        count: usize,
        suffix: Bytes,
        error: BufferRef,
    );
}

pub fn facts() -> Facts {
    passlink_full_facts()
}

fn words(fill: extern "C" fn(BufferRef)) -> Vec<Vec<u8>> {
    Buffer::bytes(|out| fill(out)).split(|&byte| byte == 0).map(Vec::from).collect()
}

/// The names of the LLVM options that were given, from any source.
pub fn given_options() -> Vec<Vec<u8>> {
    words(passlink_full_given_options)
}

/// The words that the linker has passed on to LLVM, and the paths of its profiles.
pub fn llvm_arguments() -> Vec<Vec<u8>> {
    words(passlink_full_llvm_arguments)
}

/// All of the linker's settings that can change the code.
pub fn settings() -> Vec<u8> {
    Buffer::bytes(|out| passlink_full_describe(out))
}

/// How many warnings, errors and remarks LLVM has given on this thread.
pub fn diagnostics() -> usize {
    passlink_full_diagnostics()
}

/// Hands the linker its objects.
pub fn emit(objects: impl IntoIterator<Item = Vec<u8>>) -> Result<()> {
    objects.into_iter().enumerate().try_for_each(|(partition, object)| {
        Buffer::complaint(|error| passlink_full_emit(partition, Bytes::new(&object), error))
    })
}

/// Calls `body`, which may then [`optimize`] and [`compile`].
pub fn take_over(body: impl FnOnce() -> Result<()>) -> Result<()> {
    extern "C" fn call(context: *mut c_void) {
        // SAFETY: this is the pointer that `take_over` lent, and that call has not returned.
        unsafe { (*context.cast::<&mut dyn FnMut()>())() }
    }
    let (mut body, mut outcome) = (Some(body), Ok(()));
    let mut once: &mut dyn FnMut() = &mut || outcome = body.take().map_or(Ok(()), |body| body());
    // SAFETY: C++ uses the closure, which lives on this stack, only during the call.
    unsafe { passlink_full_take_over(call, (&raw mut once).cast()) };
    outcome
}

/// Runs the link's span of the pipeline.
pub fn optimize(module: &Module, link: Link) -> Result<()> {
    run(module, link, false).map(drop)
}

/// Runs the link's span of the pipeline, and then the code generator.
pub fn compile(module: &Module, link: Link) -> Result<Vec<u8>> {
    run(module, link, true)
}

fn run(module: &Module, link: Link, compile: bool) -> Result<Vec<u8>> {
    let run = Run { verify_before: link.span.0 == Cut::Start, verify_after: compile, compile };
    let mut outcome = Ok(());
    let object = frame::linking(link, || {
        Buffer::bytes(|object| {
            // SAFETY: the module is alive, and only this thread uses its context.
            outcome = Buffer::complaint(|error| unsafe {
                passlink_full_run(module.as_mut_ptr(), run, object, error);
            });
        })
    });
    outcome.map(|()| object)
}

/// Makes profilers and debuggers prefer a symbol to its alias that ends in `suffix`. The IR has no
/// way to give an alias no size.
pub fn clear_sizes(object: &mut [u8], suffix: &str) {
    // SAFETY: C++ changes bytes within the object, and only during the call.
    unsafe { passlink_full_clear_sizes(object.as_mut_ptr(), object.len(), Bytes::new(suffix)) }
}

/// A module with a context of its own, which is set up as the link's.
pub struct Loaded(ManuallyDrop<Module<'static>>);

impl Loaded {
    pub fn new(bitcode: &[u8]) -> Result<Self> {
        let mut module = std::ptr::null_mut();
        Buffer::complaint(|error| module = passlink_full_load(Bytes::new(bitcode), error))?;
        // SAFETY: the module is ours, and lives until `drop` frees its context.
        Ok(Self(ManuallyDrop::new(unsafe { Module::new(module) })))
    }

    /// One module from all of its partitions, without the aliases that end in `suffix`.
    pub fn joined(partitions: &[Vec<u8>], suffix: &str) -> Result<Self> {
        let whole = Self::new(&partitions[0])?;
        let rest: Vec<_> = partitions[1..].iter().map(Bytes::new).collect();
        // SAFETY: the module and the bitcode outlive the call.
        Buffer::complaint(|error| unsafe {
            let suffix = Bytes::new(suffix);
            passlink_full_join(whole.as_mut_ptr(), rest.as_ptr(), rest.len(), suffix, error);
        })?;
        Ok(whole)
    }
}

impl Deref for Loaded {
    type Target = Module<'static>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: this value owns the module and its context, and nothing borrows them any more.
        unsafe { passlink_full_unload(self.0.as_mut_ptr()) }
    }
}
