//! Passes that exercise the IR helpers and analyses. They run by name only.

mod custom;
mod describe;
mod edits;
mod facts;
mod questions;
mod torture;
mod transforms;
mod walk;

use passlink::prelude::*;

/// Inserts a call of `void NAME()`.
fn call<'ir>(
    name: &str,
    at: Position<'ir>,
    cx: &PassContext<'ir>,
) -> Result<InstructionValue<'ir>> {
    let signature = cx.module().get_context().void_type().fn_type(&[], false);
    let callee = cx.module().declare(name, signature)?;
    let call = cx.insert(at, |builder| Ok(builder.build_call(callee, &[], "")?))?;
    call.try_as_basic_value().instruction().context("a void call")
}
