//! Applies every helper wherever it can go. The program still computes the same, given an empty
//! `void hook(void)`.

use super::call;
use passlink::{Type, prelude::*};

inventory::submit! {
    plugin!(
        "torture",
        Pass::module("torture", module),
        Pass::function("torture-function", function),
        Pass::cgscc("torture-cgscc", |functions, cx| {
            functions.iter().try_fold(Changed::Nothing, |_, &it| function(it, cx))
        }),
        Pass::loops("torture-loop", natural_loop),
    )
}
statistic! { INSERTED, "calls inserted" }
statistic! { REPLACED, "instructions replaced" }

fn module(module: &Module, cx: &PassContext) -> Result<Changed> {
    let in_components = module.call_graph_components().concat().len();
    ensure!(in_components == module.get_functions().filter(|it| it.has_body()).count());
    for it in cx.functions() {
        function(it, cx)?;
        cx.keep(it.as_global_value());
    }
    let hook = module.declare("hook", module.get_context().void_type().fn_type(&[], false))?;
    cx.add_constructor(hook, 101);
    cx.add_destructor(hook, 101);
    Ok(Changed::Nothing)
}

fn function(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ensure!(NamePattern::new("*")?.matches(function));
    ensure!(function.annotations().iter().all(|text| !text.is_empty()));
    function.parameters().for_each(|parameter| visit(parameter.get_type()));
    ensure!(function.call_sites().iter().all(|site| site.callee() == Some(function)));
    ask(function, cx)?;

    let blocks = function.get_basic_blocks();
    for &block in &blocks {
        block.instructions().try_for_each(|instruction| edit(instruction, cx))?;
    }
    for at in function.entry().into_iter().chain(function.exits()) {
        hook(at, cx)?;
    }
    let always = cx.module().get_context().bool_type().const_all_ones();
    for block in blocks {
        for to in block.successors() {
            if let Some(at) = cx.split_edge(block, to)?.and_then(|between| between.start()) {
                hook(at, cx)?;
            }
        }
        if let Some(at) = block.end() {
            hook(cx.only_if(at, always)?, cx)?;
        }
        if let Some(at) = block.start() {
            cx.split_block(at)?;
        }
    }
    ask_about_blocks(function, cx)?;
    Ok(Changed::Nothing)
}

fn natural_loop(natural_loop: Loop, cx: &PassContext) -> Result<Changed> {
    let trips = natural_loop.trip_count(cx);
    for block in natural_loop.blocks(cx) {
        if cx.loop_of(block) == Some(natural_loop) && cx.frequency(block) >= 0.0 {
            for instruction in block.instructions().filter(|it| !it.is_terminator()) {
                edit(instruction, cx)?;
            }
        }
    }
    ensure!(trips.zip(natural_loop.trip_count(cx)).is_none_or(|(before, after)| before == after));
    Ok(Changed::Nothing)
}

fn edit(instruction: InstructionValue, cx: &PassContext) -> Result<()> {
    if let Some(at) = instruction.after() {
        hook(at, cx)?;
    }
    let Some(at) = instruction.before() else { return Ok(()) };
    cx.erase(call("hook", at, cx)?)?;
    // Its copy takes its place, except where no code may follow or a stack slot would move.
    let is_movable = !instruction.is_terminator() && instruction.opcode_name() != "alloca";
    if is_movable && instruction.value().is_some() && instruction.after().is_some() {
        let copy = instruction.explicit_clone();
        cx.insert(at, |builder| {
            builder.insert_instruction(&copy, None);
            Ok(())
        })?;
        cx.replace(instruction, copy.value().context("a copy has the same type")?)?;
        ensure!(instruction.function().is_none() && instruction.users().is_empty());
        instruction.operands().for_each(|operand| visit(operand.get_type()));
        REPLACED.add(1);
    }
    Ok(())
}

fn hook<'ir>(at: Position<'ir>, cx: &PassContext<'ir>) -> Result<()> {
    let call = call("hook", at, cx)?;
    let has_debug_info = call.function().and_then(|it| it.get_subprogram()).is_some();
    ensure!(call.get_debug_location().is_some() || !has_debug_info);
    INSERTED.add(1);
    Ok(())
}

fn visit(any: Type) {
    any.parts().into_iter().for_each(visit);
}

fn ask(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let mut previous = None;
    for instruction in function.instructions() {
        visit(instruction.result_type());
        ensure!(instruction.arguments().len() <= instruction.operands().len());
        for operand in instruction.operands() {
            visit(operand.get_type());
            if let Some(definition) = operand.instruction()
                && instruction.opcode_name() != "phi"
                && is_reachable(instruction.get_parent().context("no block")?, cx)
            {
                ensure!(cx.dominates(definition, instruction));
            }
        }
        if let Some(memory) = instruction.accessed() {
            let other = previous.replace(memory).unwrap_or(memory);
            cx.alias(function, memory, other);
            cx.may_write(instruction, other);
        }
        cx.remark(Remark::Analysis, "Seen", instruction, instruction.name());
    }
    ask_about_blocks(function, cx)
}

fn is_reachable(block: BasicBlock, cx: &PassContext) -> bool {
    block.get_previous_basic_block().is_none() || cx.immediate_dominator(block).is_some()
}

/// Stale results would not know the new blocks, and break these rules.
fn ask_about_blocks(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for block in function.get_basic_blocks().into_iter().filter(|&it| is_reachable(it, cx)) {
        ensure!(cx.frequency(block).is_finite());
        for next in block.successors() {
            let dominator = cx.immediate_dominator(next).context("a successor is unreachable")?;
            ensure!(cx.dominates(dominator, block));
        }
        let after = cx.immediate_post_dominator(block);
        ensure!(after.is_none_or(|after| cx.post_dominates(after, block)));
    }
    for it in cx.loops(function) {
        ensure!(!it.latches(cx).is_empty() && it.depth(cx) > 0);
        ensure!(it.exits(cx).into_iter().chain(it.preheader(cx)).all(|out| !it.contains(out, cx)));
        ensure!(it.trip_count(cx).zip(it.max_trip_count(cx)).is_none_or(|(all, max)| all <= max));
    }
    Ok(())
}
