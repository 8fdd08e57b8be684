//! LLVM's own `opt`, stopped just before its pipeline so that we can run many. See `cpp/opt.cpp`.

use crate::{
    module::{Module, Value},
    process::{self, Child, Limits},
};
use anyhow::{Result, anyhow};
use llvm_sys::{
    prelude::{LLVMModuleRef, LLVMValueRef},
    target::{LLVM_InitializeAllTargetInfos, LLVM_InitializeAllTargets},
};
use passlink::{
    ValueExt,
    bytes::{Buffer, BufferRef, Bytes},
};
use std::{cell::Cell, ffi::OsString, io, os::fd::AsFd, path::Path};

/// Gets the module and the pipeline that `opt` was about to run. It ends the process.
pub type Work<'a> = &'a mut dyn FnMut(Module, &str);
/// Gets each pass's class before it runs, with its function if it has one.
pub type Observer<'a> = &'a mut dyn FnMut(&[u8], Option<Value>);

thread_local! {
    /// Points to a `Work` on the stack of `enter`.
    static WORK: Cell<*mut ()> = const { Cell::new(std::ptr::null_mut()) };
}

#[repr(C)]
struct RawRun<'a> {
    pipeline: Bytes<'a>,
    write_output: bool,
    print_pipeline: bool,
    before_pass: extern "C" fn(*mut (), Bytes, Option<Value>),
    observer: *mut (),
}
passlink::mirrors!(RawRun<'static>, PasslinkReduceRun);

unsafe extern "C" {
    fn passlink_reduce_run(module: LLVMModuleRef, run: &RawRun) -> bool;
    fn passlink_reduce_pass_name(class: Bytes, name: BufferRef);
    fn passlink_reduce_prepare_target(function: LLVMValueRef);
}

/// In a child: starts `opt` on `file`. It returns only if `opt` never comes to its pipeline.
pub fn enter(arguments: &[OsString], file: &Path, mut work: Work) -> anyhow::Error {
    WORK.set((&raw mut work).cast());
    match run_main(arguments, file) {
        0 => anyhow!(
            "these arguments make opt run no pipeline: give -passes= or -O2 and the like, \
             or use --test for the legacy pass manager"
        ),
        status => process::exit(status),
    }
}

/// Runs `opt` from start to end, with its standard error on ours.
pub fn show(arguments: &[OsString], file: &Path, limits: Limits) -> Result<()> {
    let stderr = io::stderr().as_fd().try_clone_to_owned()?;
    let run = Child::run(|| {
        process::redirect(2, &stderr)?;
        limits.impose()?;
        Ok(run_main(arguments, file))
    });
    run.map(drop)
}

fn run_main(arguments: &[OsString], file: &Path) -> i32 {
    passlink_host::opt::run(&[&["reduce".into(), file.into()], arguments].concat())
}

#[unsafe(no_mangle)]
extern "C" fn passlink_reduce_opt_is_ready(module: LLVMModuleRef, pipeline: Bytes) {
    if WORK.get().is_null() {
        return;
    }
    // SAFETY: `enter` is further up this stack, and so is the frame of opt's that owns the module.
    // The work ends the process before either returns.
    let (work, module) = unsafe { (&mut *WORK.get().cast::<Work>(), Module::adopt(module)) };
    module.forget_path();
    work(module, &String::from_utf8_lossy(pipeline.get()));
}

/// One run of a pipeline, in a process that has entered `opt`.
#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    pub pipeline: &'a str,
    /// Whether `opt` writes its output at the end, which is a pass that can fail.
    pub write_output: bool,
    /// Prints the pipeline on standard output in place of running it.
    pub print_pipeline: bool,
}

impl Run<'_> {
    /// Leaves word of each pass in the mailbox, and on standard error only what the last printed.
    pub fn traced(self, module: Module) {
        self.observed(module, &mut |pass, _| trace(pass));
    }

    /// If the pipeline does not parse, it says why and ends the process, as `opt` does.
    pub fn observed(self, module: Module, mut observer: Observer) {
        extern "C" fn before_pass(observer: *mut (), pass: Bytes, function: Option<Value>) {
            // SAFETY: the observer is on the stack of `observed`, which is waiting for the run.
            (unsafe { &mut *observer.cast::<Observer>() })(pass.get(), function);
        }
        let run = RawRun {
            pipeline: Bytes::new(self.pipeline),
            write_output: self.write_output,
            print_pipeline: self.print_pipeline,
            before_pass,
            observer: (&raw mut observer).cast(),
        };
        // SAFETY: the module is never freed, and `run` outlives the call.
        if !unsafe { passlink_reduce_run(module.as_mut_ptr(), &run) } {
            process::exit(1);
        }
    }
}

pub fn trace(pass: &[u8]) {
    let mailbox = process::own_mailbox();
    mailbox.passes.update(|count| count + 1);
    mailbox.pass.set(pass);
    process::restart_stderr();
}

/// For an observer: a pass's name in pipelines. Making LLVM's table of them would take a large
/// share of a candidate's time, so passes go by their class until then.
pub fn pass_name(class: &[u8]) -> String {
    // SAFETY: an observer runs while the run's instrumentation is alive.
    let name = Buffer::text(|name| unsafe { passlink_reduce_pass_name(Bytes::new(class), name) });
    if name.is_empty() { String::from_utf8_lossy(class).into() } else { name }
}

/// Does once what each start of `opt` would do for itself.
pub fn register_targets() {
    // SAFETY: they take no pointer, and may be called again.
    unsafe {
        LLVM_InitializeAllTargetInfos();
        LLVM_InitializeAllTargets();
    }
}

/// Does once what each candidate would do for itself.
pub fn prepare_target(module: Module) {
    // SAFETY: the module owns the function, and opt's target is further up this stack.
    module
        .definitions()
        .for_each(|it| unsafe { passlink_reduce_prepare_target(it.as_value().as_raw()) });
}
