//! Compiles a module into this process, against the C and C++ libraries that are loaded in it.

use crate::{module::Module, process};
use anyhow::{Context, Error, Result, anyhow, ensure};
use llvm_sys::prelude::LLVMModuleRef;
use passlink::{
    FunctionExt, Type,
    bytes::{Buffer, BufferRef, Bytes},
    inkwell::module::Linkage,
};
use passlink_host::Argv;
use std::{
    cell::Cell,
    ffi::{OsString, c_char, c_int, c_void},
    ptr,
};

type Words = *mut *mut c_char;

#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Main(unsafe extern "C" fn(c_int, Words, Words) -> c_int);

thread_local! {
    static AT_END: Cell<fn()> = const { Cell::new(|| ()) };
}

unsafe extern "C" {
    static environ: Words;
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    safe fn passlink_reduce_jit_start(complaint: BufferRef);
    fn passlink_reduce_jit_add(module: LLVMModuleRef, complaint: BufferRef);
    fn passlink_reduce_jit_find(symbol: Bytes, complaint: BufferRef) -> Option<Main>;
    fn passlink_reduce_jit_construct(complaint: BufferRef);
    fn passlink_reduce_jit_destruct(complaint: BufferRef);
}

/// Once in a worker. Each process that is forked from it can then compile one module.
pub fn start() -> Result<()> {
    Buffer::complaint(|complaint| passlink_reduce_jit_start(complaint))
        .context("cannot start a JIT")
}

/// The module is gone afterwards.
pub fn compile(module: Module) -> Result<Main> {
    let main = module.main().context("it defines no function 'main'")?;
    let int = Type::Basic(module.get_context().i32_type().into());
    ensure!(main.return_type() == int, "its 'main' returns no int");
    main.set_linkage(Linkage::External);
    let mut found = None;
    // SAFETY: the JIT has been started, and takes the module over; callers do not use it again.
    unsafe {
        Buffer::complaint(|complaint| passlink_reduce_jit_add(module.as_mut_ptr(), complaint))?;
        Buffer::complaint(|it| found = passlink_reduce_jit_find(Bytes::new("main"), it))
            .context("it does not link against the C and C++ libraries alone")?;
    }
    found.ok_or_else(|| anyhow!("its 'main' is null"))
}

impl Main {
    /// Becomes the program, and calls `at_end` when it exits. It returns only if it cannot start.
    pub fn run(self, arguments: &[OsString], at_end: fn()) -> Error {
        AT_END.set(at_end);
        let Argv { count, words } = Argv::new(&[&["program".into()], arguments].concat());
        // SAFETY: the words are never freed. The program may do anything to this process, which
        // exists for it alone and is in the sandbox.
        unsafe {
            on_exit(end, ptr::null_mut());
            match Buffer::complaint(|complaint| passlink_reduce_jit_construct(complaint)) {
                Ok(()) => libc::exit(self.0(count, words, environ)),
                Err(error) => error,
            }
        }
    }
}

/// Runs the program's destructors, and spares it those of LLVM, which would come next.
extern "C" fn end(status: c_int, _: *mut c_void) {
    // SAFETY: the JIT has been started, and null stands for every stream.
    unsafe {
        let _ = Buffer::complaint(|complaint| passlink_reduce_jit_destruct(complaint));
        libc::fflush(ptr::null_mut());
    }
    AT_END.get()();
    process::exit(status);
}
