//! Counts how often each opcode occurs in a function.
//!
//! [`OpcodeCount`] is an analysis that any pass can ask for, and `print<opcode-count>` prints it.
#![forbid(unsafe_code)]

use passlink::prelude::*;
use std::{
    collections::BTreeMap,
    io::{self, Write},
};

inventory::submit! {
    plugin!("opcode-count", Pass::function("print<opcode-count>", print))
        .acts_when(|| false)
        .prints_when(|| true)
}

/// The number of instructions with each opcode that occurs.
pub struct OpcodeCount;

impl FunctionAnalysis for OpcodeCount {
    const NAME: &str = "opcode-count";
    type Output<'ir> = BTreeMap<&'static str, usize>;

    fn run<'ir>(function: FunctionValue<'ir>, _: &PassContext<'ir>) -> Result<Self::Output<'ir>> {
        let mut counts = BTreeMap::new();
        for instruction in function.instructions() {
            *counts.entry(instruction.opcode_name()).or_default() += 1;
        }
        Ok(counts)
    }
}

fn print(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let mut text = format!("Opcode counts for '{}':\n", function.name());
    for (opcode, count) in cx.function_analysis::<OpcodeCount>(function)?.iter() {
        text += &format!("  {opcode:<16}{count}\n");
    }
    // One write, because ThinLTO's threads share standard error.
    io::stderr().write_all(text.as_bytes()).context("cannot write to standard error")?;
    Ok(Changed::Nothing)
}
