//! Additions to `llvm.global_ctors`, `llvm.used` and their like.
//!
//! Each addition frees the old list, to which a pass may hold a handle, so they wait until it returns.

use crate::{PassContext, Value, ValueExt, ffi};
use anyhow::{Result, ensure};
use inkwell::values::FunctionValue;
use std::cell::RefCell;

#[derive(Default)]
pub struct Listings<'ir> {
    entries: RefCell<Vec<(List, Value<'ir>)>>,
    /// The first entry that was not taken, which fails the pass.
    refusal: RefCell<Option<anyhow::Error>>,
}

#[derive(Clone, Copy, PartialEq)]
enum List {
    Constructors(u16),
    Destructors(u16),
    Used,
    CompilerUsed,
}

impl<'ir> PassContext<'ir> {
    /// Has a `void()` function run at start-up. Low priorities run first; C's default is 65535.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(module: &Module, cx: &PassContext) -> Result<Changed> {
    ///     let signature = module.get_context().void_type().fn_type(&[], false);
    ///     cx.add_constructor(module.declare("start_tracing", signature)?, 101);
    ///     Ok(Changed::Instructions)
    /// }
    /// # inventory::submit! { plugin!("my-globals", Pass::module("my-globals", run)) }
    /// # fn main() {
    /// # let ir = passlink_testing::run("my-globals", "define void @f() { ret void }").unwrap();
    /// # assert!(ir.contains("{ i32 101, ptr @start_tracing, ptr null }"), "{ir}");
    /// # }
    /// ```
    pub fn add_constructor(&self, function: FunctionValue<'ir>, priority: u16) {
        self.list(List::Constructors(priority), function.into());
    }

    /// Has a `void()` function run at exit or `dlclose`. Low priorities run last.
    pub fn add_destructor(&self, function: FunctionValue<'ir>, priority: u16) {
        self.list(List::Destructors(priority), function.into());
    }

    /// Keeps a variable or function that nothing refers to, through the optimizer and the linker's
    /// `--gc-sections`, by listing it in `llvm.used`.
    pub fn keep(&self, global: impl Into<Value<'ir>>) {
        self.list(List::Used, global.into());
    }

    /// As [`keep`](Self::keep), but the linker may drop it: this list is `llvm.compiler.used`.
    pub fn keep_until_link(&self, global: impl Into<Value<'ir>>) {
        self.list(List::CompilerUsed, global.into());
    }

    fn list(&self, list: List, global: Value<'ir>) {
        let listings = &self.state().listings;
        let check = || {
            self.check_no_analysis()?;
            self.check_owned(global)?;
            ensure!(global.is_global(), "cannot keep {global}, which is no global");
            Ok(())
        };
        match check() {
            Ok(()) => listings.entries.borrow_mut().push((list, global)),
            Err(refusal) => _ = listings.refusal.borrow_mut().get_or_insert(refusal),
        }
        self.state().freshness.module_changed();
    }

    /// # Safety
    /// No handle of one of the lists is used again.
    pub(super) unsafe fn write_listings(&self) -> Result<()> {
        let listings = &self.state().listings;
        listings.refusal.take().map_or(Ok(()), Err)?;
        let (mut used, mut compiler_used) = (Vec::new(), Vec::new());
        for (list, global) in listings.entries.take() {
            // SAFETY: the module owns the function, and the caller gives up the old list.
            let add = |priority, at_start| unsafe {
                ffi::passlink_add_structor(global, priority, at_start)
            };
            match list {
                List::Constructors(priority) => add(priority, true),
                List::Destructors(priority) => add(priority, false),
                List::Used => used.push(global),
                List::CompilerUsed => compiler_used.push(global),
            }
        }
        for (globals, for_linker) in [(used, true), (compiler_used, false)] {
            if !globals.is_empty() {
                // SAFETY: as above, and the globals are borrowed for the call.
                unsafe {
                    ffi::passlink_add_used(
                        self.raw.module,
                        globals.as_ptr(),
                        globals.len(),
                        for_linker,
                    )
                };
            }
        }
        Ok(())
    }
}
