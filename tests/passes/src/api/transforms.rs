//! Applies every transform wherever it can go, and the program still computes the same. Each handle
//! is used again afterwards, which shows under valgrind that nothing was freed.

use super::questions;
use passlink::prelude::*;

inventory::submit! { plugin!("transform", Pass::module("transform", run)) }
option! { ONLY: Option<String> = None, "transform-only", "The one step to take" }
statistic! { DONE, "transforms made" }

type Step = for<'ir> fn(FunctionValue<'ir>, &PassContext<'ir>) -> Result<()>;

const STEPS: [(&str, Step); 12] = [
    ("ask", |function, cx| questions::of_function(function, cx)),
    ("promote", promote),
    ("expand", expand),
    ("version", version),
    ("move", shuffle),
    ("detour", detour),
    ("inline", inline),
    ("simplify", simplify),
    ("demote", demote),
    ("outline", outline),
    ("passes", |function, cx| cx.run_passes(function, "sroa,simplifycfg")),
    ("replace", replace),
];

fn run(module: &Module, cx: &PassContext) -> Result<Changed> {
    module.globals().into_iter().try_for_each(questions::of_value)?;
    let only = ONLY.get();
    for function in cx.functions().filter(|it| it.entry().is_some()) {
        for (name, step) in
            STEPS.iter().filter(|(name, _)| only.as_ref().is_none_or(|it| it == name))
        {
            let blocks = function.get_basic_block_iter().map(Value::from);
            let handles: Vec<_> = blocks.chain(function.instructions().map(Value::from)).collect();
            step(function, cx).with_context(|| format!("{name} in {}", function.name()))?;
            handles.into_iter().filter(|it| it.is_erased()).try_for_each(questions::of_value)?;
        }
    }
    Ok(Changed::Nothing)
}

fn promote(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let slots: Vec<_> = function.instructions().filter(|it| it.is_promotable()).collect();
    DONE.add(slots.len());
    cx.promote(&slots)
}

fn demote(function: FunctionValue, cx: &PassContext) -> Result<()> {
    // Before a coroutine is split, LLVM wants to see what its intrinsics' operands are.
    if !function.has_attribute("presplitcoroutine") {
        let is_stack = |it: &InstructionValue| it.get_opcode() == InstructionOpcode::Alloca;
        let values = function.instructions().filter(|it| !is_stack(it));
        DONE.add(values.filter(|it| it.value().is_some() && cx.demote(*it).is_ok()).count());
    }
    Ok(())
}

/// Computes each recurrence anew.
fn expand(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let is_sum =
        |it: &InstructionValue| matches!(it.shape(), Shape::Binary(..) | Shape::Element(_));
    let known = function
        .instructions()
        .filter(is_sum)
        .filter_map(|it| Some((it, cx.evolution(function, it)?)));
    for (old, scev) in known.filter(|(_, it)| it.natural_loop().is_some()).collect::<Vec<_>>() {
        if let Some(new) = old.before().map(|at| cx.expand(&scev, at)).transpose()?.flatten() {
            DONE.add(usize::from(cx.replace(old, new).is_ok()));
        }
    }
    Ok(())
}

/// Makes each outermost loop run as its copy.
fn version(function: FunctionValue, cx: &PassContext) -> Result<()> {
    if function.has_attribute("presplitcoroutine") {
        return Ok(());
    }
    let mut loops = cx.loops(function);
    loops.retain(|it| it.depth(cx) == 1);
    let facts = loops.iter().filter_map(|it| Some((it.preheader(cx)?, it.header(), it.blocks(cx))));
    for (before, header, blocks) in facts.filter(|it| it.0.end().is_some()).collect::<Vec<_>>() {
        let is_asm_goto =
            |it: &BasicBlock| it.get_terminator().is_some_and(|it| it.opcode_name() == "callbr");
        if blocks.iter().any(is_asm_goto) {
            continue;
        }
        let Some(copies) = cx.clone_blocks(&blocks)? else { continue };
        let never = cx.module().get_context().bool_type().const_zero();
        cx.set_terminator(before, |b| {
            Ok(b.build_conditional_branch(never, header, copies.get(header))?)
        })?;
        for phi in header.phis() {
            cx.set_incoming(
                copies.get(phi),
                before,
                phi.incoming_from(before).context("no entry")?,
            )?;
        }
        copies.instructions().try_for_each(|pair| cx.repair_ssa(&pair))?;
        ensure!(cx.fold_terminator(before)?);
        DONE.add(1);
    }
    cx.erase_unreachable(function)
}

/// Takes each comparison to its only user, and sets each free operand to what it is.
fn shuffle(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for it in function.instructions() {
        for index in (0..it.get_num_operands()).filter(|&index| it.is_free_operand(index)) {
            cx.set_operand(it, index, it.operand(index).context("no operand")?)?;
        }
        if let (Shape::Compare(..), [user]) = (it.shape(), &it.users()[..])
            && let Some(at) = user.before().filter(|_| *user != it)
        {
            let operands: Vec<_> = it.operands().map(Value::from).collect();
            let copies = [cx.copy(it, at)?, cx.copy_with(it, at, &operands)?];
            cx.move_to(it, at)?;
            ensure!(cx.erase_if_dead(copies[0])? && cx.erase_if_dead(copies[1])?);
            DONE.add(1);
        }
    }
    Ok(())
}

/// Leads each jump through a new block with its own PHIs, and then merges that away.
fn detour(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for jump in function.instructions() {
        let (Shape::Jump(to), Some(from)) = (jump.shape(), jump.get_parent()) else { continue };
        let entry = |phi: InstructionValue<'_>| phi.value().is_some();
        if !to.phis().into_iter().all(entry) {
            continue;
        }
        let entries: Vec<_> =
            to.phis().into_iter().filter_map(|it| Some((it, it.incoming_from(from)?))).collect();
        let between = cx.add_block(function, "")?;
        cx.redirect(from, to, between)?;
        cx.set_terminator(between, |b| Ok(b.build_unconditional_branch(to)?))?;
        for (phi, value) in entries {
            let own = cx.add_phi(between, phi.type_of().basic().context("no type")?)?;
            cx.set_incoming(own, from, value)?;
            cx.set_incoming(phi, between, own)?;
        }
        ensure!(cx.merge_block(between)? && between.is_erased());
        DONE.add(1);
    }
    Ok(())
}

fn inline(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let is_small = |callee: FunctionValue| callee.get_basic_block_iter().nth(3).is_none();
    for call in function.instructions().filter(|it| it.direct_callee().is_some_and(is_small)) {
        let is_inlined = cx.inline(call)?;
        ensure!(is_inlined == call.is_erased());
        DONE.add(is_inlined.into());
        if !is_inlined
            && call.has_attribute("nounwind")
            && !call.targets().is_empty()
            && call.bundle_count() == 0
        {
            drop(cx.remove_unwind_edge(call));
        }
    }
    Ok(())
}

fn simplify(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for it in function.instructions().filter(|it| !it.has_side_effects() && !it.is_pad()) {
        if let Some(simpler) = cx.simplified(it).filter(|_| it.before().is_some()) {
            cx.replace(it, simpler)?;
            DONE.add(1);
        }
    }
    function.get_basic_blocks().into_iter().try_for_each(|it| cx.fold_terminator(it).map(drop))?;
    cx.erase_unreachable(function)
}

/// The first loop, and what the last block dominates.
fn outline(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let first_loop = cx.loops(function).first().map(|it| it.blocks(cx));
    let last =
        function.get_last_basic_block().map(|it| cx.dominated(it)).filter(|it| !it.is_empty());
    let name = format!("{}.part", function.name());
    for blocks in first_loop.into_iter().chain(last) {
        if blocks.iter().all(|it| it.function() == Some(function))
            && let Some(part) = cx.outline(&blocks, &name)?
        {
            ensure!(part.call_sites().len() == 1);
            DONE.add(1);
        }
    }
    Ok(())
}

/// Puts a clone in an internal function's place, with its parameters reversed behind a new one.
fn replace(function: FunctionValue, cx: &PassContext) -> Result<()> {
    if function.get_linkage() != Linkage::Internal {
        return Ok(());
    }
    let is_only_called = function.is_only_called();
    let Some((copy, map)) = cx.clone_function(function, "copy")? else { return Ok(()) };
    ensure!(function.parameters().all(|it| map.get(it.as_value()).function() == Some(copy)));
    cx.replace_uses(function, copy)?;
    cx.erase_global(function)?;
    if is_only_called {
        let added = Parameter::Added(cx.module().get_context().i8_type().into());
        let kept = (0..copy.count_params()).rev().map(Parameter::Kept);
        let tracked = Tracked::new(copy);
        let changed = cx.change_signature(
            copy,
            copy.return_type(),
            &[added].into_iter().chain(kept).collect::<Vec<_>>(),
        )?;
        ensure!(tracked.get() == changed.or(Some(copy)));
    }
    DONE.add(1);
    Ok(())
}
