//! Optimization remarks.

use crate::{PassContext, ValueExt, bytes::Bytes, ffi};
use inkwell::values::InstructionValue;
use std::fmt::Display;

/// The kind of a remark, which decides the flag that shows it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    /// The pass did something: `-Rpass=PASS`, or `-pass-remarks=PASS` in `opt`.
    Passed,
    /// It declined: `-Rpass-missed=PASS`, `-pass-remarks-missed=PASS`.
    Missed,
    /// It found something out: `-Rpass-analysis=PASS`, `-pass-remarks-analysis=PASS`.
    Analysis,
}

impl<'ir> PassContext<'ir> {
    /// Tells the user about an instruction, at its source line, if LLVM's remark flags ask for this
    /// pass. `name` identifies the remark in a saved record. The message is formatted only if wanted.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     for call in function.instructions().filter(|it| it.is_call() && it.callee().is_none()) {
    ///         let count = call.arguments().len();
    ///         cx.remark(Remark::Missed, "Indirect", call, format_args!("{count} arguments untraced"));
    ///     }
    ///     Ok(Changed::Nothing)
    /// }
    /// # inventory::submit! { plugin!("my-remark", Pass::function("my-remark", run)) }
    /// # fn main() { passlink_testing::run("my-remark", "define void @f(ptr %p) {
    /// #   call void %p()
    /// #   ret void }").unwrap(); }
    /// ```
    pub fn remark(
        &self,
        kind: Remark,
        name: &str,
        at: InstructionValue<'ir>,
        message: impl Display,
    ) {
        let pass = Bytes::new(self.pass.name);
        // SAFETY: the pass manager owns the module for as long as the context lives.
        let wanted = unsafe { ffi::passlink_remarks_wanted(self.raw.module, pass) };
        if wanted && let Some(function) = at.function() {
            let (name, message) = (Bytes::new(name), message.to_string());
            ffi::passlink_remark(
                self.analyses(function),
                kind,
                at,
                pass,
                name,
                Bytes::new(&message),
            );
        }
    }
}
