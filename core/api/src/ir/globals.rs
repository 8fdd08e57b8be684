//! Additions to `llvm.global_ctors`, `llvm.global_dtors` and `llvm.used`.
//!
//! Each addition frees the old list, to which a pass may hold a handle, so they wait until it returns.

use crate::{PassContext, ffi};
use inkwell::values::{FunctionValue, GlobalValue};
use std::cell::RefCell;

#[derive(Default)]
pub struct Listings<'ir> {
    structors: RefCell<Vec<Structor<'ir>>>,
    used: RefCell<Vec<GlobalValue<'ir>>>,
}

struct Structor<'ir> {
    function: FunctionValue<'ir>,
    priority: u16,
    constructor: bool,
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
        self.add_structor(Structor { function, priority, constructor: true });
    }

    /// Has a `void()` function run at exit or `dlclose`. Low priorities run last.
    pub fn add_destructor(&self, function: FunctionValue<'ir>, priority: u16) {
        self.add_structor(Structor { function, priority, constructor: false });
    }

    /// Keeps a variable or function that nothing refers to, through the optimizer and the linker's
    /// `--gc-sections`, by listing it in `llvm.used`.
    pub fn keep(&self, global: GlobalValue<'ir>) {
        self.state().freshness.module_changed();
        self.state().listings.used.borrow_mut().push(global);
    }

    fn add_structor(&self, structor: Structor<'ir>) {
        self.state().freshness.module_changed();
        self.state().listings.structors.borrow_mut().push(structor);
    }

    /// # Safety
    /// No handle of one of the three lists is used again.
    pub(crate) unsafe fn write_listings(&self) {
        for Structor { function, priority, constructor } in self.state().listings.structors.take() {
            // SAFETY: the module owns the function, and the caller gives up the old list.
            unsafe { ffi::passlink_add_structor(function, priority, constructor) };
        }
        let used = self.state().listings.used.take();
        if !used.is_empty() {
            // SAFETY: as above, and `used` is borrowed for the call.
            unsafe { ffi::passlink_add_used(self.raw.module, used.as_ptr(), used.len()) };
        }
    }
}
