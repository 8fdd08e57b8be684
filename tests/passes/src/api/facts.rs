//! Prints what LLVM's analyses say.

use super::call;
use passlink::prelude::*;

inventory::submit! {
    plugin!(
        "facts",
        Pass::function("facts-blocks", blocks),
        Pass::function("facts-after-split", after_split),
        Pass::function("facts-memory", memory),
        Pass::loops("facts-loop", natural_loop),
        Pass::module("facts-calls", calls),
    )
}

fn names<'ir>(blocks: impl IntoIterator<Item = BasicBlock<'ir>>) -> String {
    blocks.into_iter().map(|block| block.name()).collect::<Vec<_>>().join(",")
}

fn blocks(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for block in function.get_basic_blocks() {
        println!(
            "{}: idom={} ipdom={} loop={} frequency={:.1} count={:?}",
            block.name(),
            names(cx.immediate_dominator(block)),
            names(cx.immediate_post_dominator(block)),
            names(cx.loop_of(block).map(Loop::header)),
            cx.frequency(block),
            cx.profile_count(block),
        );
    }
    cx.loops(function).into_iter().for_each(|it| print_loop(it, cx));
    Ok(Changed::Nothing)
}

fn print_loop(it: Loop, cx: &PassContext) {
    println!(
        "loop {}: depth={} preheader={} blocks={} latches={} exits={} trips={:?} max={:?}",
        it.header().name(),
        it.depth(cx),
        names(it.preheader(cx)),
        names(it.blocks(cx)),
        names(it.latches(cx)),
        names(it.exits(cx)),
        it.trip_count(cx),
        it.max_trip_count(cx),
    );
}

fn after_split(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    blocks(function, cx)?;
    let inner = cx.loops(function).pop().context("no loop")?;
    cx.split_block(inner.header().start().context("no start")?)?.set_name("tail");
    println!("split");
    blocks(function, cx)
}

/// Halves the bound that is named `%half`, and asks again.
fn natural_loop(it: Loop, cx: &PassContext) -> Result<Changed> {
    print_loop(it, cx);
    println!("frequency={:.1}", cx.frequency(it.header()));
    for test in it.header().instructions().filter(|it| it.name() == "half") {
        let bound = test.operands().nth(1).and_then(Operand::value).context("no bound")?;
        let bound = bound.into_int_value();
        let half = bound.get_zero_extended_constant().context("no constant")? / 2;
        test.set_operand(1, bound.get_type().const_int(half, false));
        call("in_loop", test.before().context("no place")?, cx)?;
        print_loop(it, cx);
    }
    Ok(Changed::Nothing)
}

/// Compares the first access with each later instruction.
fn memory(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let Some(first) = function.instructions().find_map(|it| it.accessed()) else {
        return Ok(Changed::Nothing);
    };
    for it in function.instructions().filter(|it| it.is_call() || it.accessed().is_some()) {
        let alias = it.accessed().map(|other| cx.alias(function, first, other));
        let (reads, writes) = (cx.may_read(it, first), cx.may_write(it, first));
        println!("{} {alias:?} reads={reads} writes={writes}", it.opcode_name());
    }
    Ok(Changed::Nothing)
}

fn calls(module: &Module, _: &PassContext) -> Result<Changed> {
    let list = |functions: Vec<FunctionValue>| {
        let mut names: Vec<_> = functions.into_iter().map(|function| function.name()).collect();
        names.sort();
        names.join(",")
    };
    for component in module.call_graph_components() {
        println!("component {}", list(component));
    }
    for it in module.get_functions() {
        println!("{}: callers={} callees={}", it.name(), list(it.callers()), list(it.callees()));
    }
    Ok(Changed::Nothing)
}
