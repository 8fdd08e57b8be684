//! Hides which block follows which: each one stores a key and goes back to one `switch`.
//!
//! It runs after the optimizer, which would undo it. So an Early pass keeps the chosen functions
//! from being inlined, which would leave plain copies of them.
#![forbid(unsafe_code)]

use passlink::prelude::*;
use std::collections::{HashMap, HashSet};

inventory::submit! {
    plugin!(
        "flatten",
        Pass::function("flatten-choose", choose).stage(Stage::Early),
        Pass::function("flatten", run).stage(Stage::Late),
    )
}
option! { ONLY: Vec<NamePattern> = vec![], "flatten-only", "Flatten these functions, beside the annotated ones" }
option! { SEED: u64 = 0, "flatten-seed", "The seed for the keys and the order of the blocks" }
statistic! { FLATTENED, "functions flattened" }

/// The annotation, and the attribute that takes the choice along to the optimizer's clones.
const MARK: &str = "flatten";

fn is_chosen(function: FunctionValue) -> bool {
    function.has_attribute(MARK)
        || function.annotations().iter().any(|text| text == MARK)
        || ONLY.get().iter().any(|pattern| pattern.matches(function))
}

fn choose(function: FunctionValue, _: &PassContext) -> Result<Changed> {
    if !is_chosen(function) {
        return Ok(Changed::Nothing);
    }
    function.set_attribute(MARK)?;
    // Such a function may have no code of its own to call.
    let must_be_inlined = function.has_attribute("alwaysinline")
        || function.get_linkage() == Linkage::AvailableExternally;
    if !must_be_inlined {
        function.set_attribute("noinline")?;
    }
    Ok(Changed::Instructions)
}

fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    if !is_chosen(function) || function.count_basic_blocks() < 2 || function.entry().is_none() {
        return Ok(Changed::Nothing);
    }
    // At -O0 the code generator would fold these, and drop calls that must not be compiled.
    let is_query = |it: &FunctionValue| {
        ["llvm.objectsize", "llvm.is.constant"].iter().any(|name| it.name().starts_with(name))
    };
    if function.has_attribute("optnone") && function.callees().iter().any(is_query) {
        function.attributes_at(inkwell::attributes::AttributeLoc::Function).remove("optnone");
        cx.run_passes(function, "lower-constant-intrinsics")?;
        function.set_attribute("optnone")?;
    }
    cx.erase_unreachable(function)?;
    // An invoke's own edges must stay, so the one that returns gets a jump to hide.
    for invoke in function.instructions().filter(|it| it.get_opcode() == InstructionOpcode::Invoke)
    {
        cx.split_edge(invoke.get_parent().context("no block")?, invoke.targets()[0])?;
    }
    demote(function, cx).context("cannot flatten it")?;
    dispatch(function, cx)?;
    FLATTENED.add(1);
    Ok(Changed::Anything)
}

/// Only the entry block will dominate others, so what else crosses an edge goes to the stack.
fn demote(function: FunctionValue, cx: &PassContext) -> Result<()> {
    for phi in function.get_basic_blocks().into_iter().flat_map(|block| block.phis()) {
        cx.demote(phi)?;
    }
    for value in function.instructions() {
        let home = value.get_parent();
        let dominates_all = home == function.get_first_basic_block() && !value.is_terminator();
        if !dominates_all && value.users().iter().any(|user| user.get_parent() != home) {
            cx.demote(value)?;
        }
    }
    Ok(())
}

fn dispatch(function: FunctionValue, cx: &PassContext) -> Result<()> {
    let is_plain = |last: &InstructionValue| {
        matches!(last.get_opcode(), InstructionOpcode::Br | InstructionOpcode::Switch)
    };
    let jumps: Vec<_> = function.instructions().filter(is_plain).collect();
    let mut targets: Vec<_> = jumps.iter().flat_map(|jump| jump.targets()).collect();
    let mut seen = HashSet::new();
    targets.retain(|&block| seen.insert(block));

    let mix = |seed: u64, byte: u8| fastrand::Rng::with_seed(seed ^ u64::from(byte)).u64(..);
    let mut random = fastrand::Rng::with_seed(function.name().bytes().fold(SEED.get(), mix));
    random.shuffle(&mut targets);
    // An odd step meets every number once before it comes back.
    let (word, first, step) =
        (cx.module().get_context().i32_type(), random.u32(..), random.u32(..) | 1);
    let key =
        |index: u32| word.const_int(first.wrapping_add(index.wrapping_mul(step)).into(), false);
    let cases: Vec<_> = (0..).map(key).zip(targets).collect();
    let Some((&(_, default), others)) = cases.split_first() else { return Ok(()) };
    let keys: HashMap<_, _> = cases.iter().map(|&(key, block)| (block, key)).collect();

    // Volatile, so that the code generator cannot thread a jump through the switch.
    let (state, dispatcher) = (cx.alloca(function, word)?, cx.add_block(function, "dispatch")?);
    cx.set_terminator(dispatcher, |b| {
        let key = b.build_load(word, state, "")?;
        key.instruction().context("no load")?.set_volatile(true)?;
        Ok(b.build_switch(key.into_int_value(), default, others)?)
    })?;
    let leave = |block, condition: Option<IntValue<'_>>, then, otherwise| {
        cx.set_terminator(block, |b| {
            let choose = |it| b.build_select(it, keys[&then], keys[&otherwise], "");
            let key = condition.map_or(Ok(keys[&then].into()), choose)?;
            b.build_store(state, key)?.set_volatile(true)?;
            Ok(b.build_unconditional_branch(dispatcher)?)
        })
    };
    for jump in jumps {
        let block = jump.get_parent().context("no block")?;
        match jump.shape() {
            Shape::Jump(to) => leave(block, None, to, to)?,
            Shape::Branch(condition, then, otherwise) => {
                leave(block, condition.to(), then, otherwise)?
            }
            _ => {
                // A switch goes to small blocks that store the keys.
                let mut gates = HashMap::new();
                for to in block.successors() {
                    gates.insert(to, cx.add_block(function, "")?);
                    leave(gates[&to], None, to, to)?;
                }
                let cases: Vec<_> =
                    jump.cases().iter().map(|(case, to)| (*case, gates[to])).collect();
                let (on, default) =
                    (jump.operand(0).and_then(ValueExt::to), gates[&jump.targets()[0]]);
                cx.set_terminator(block, |b| {
                    Ok(b.build_switch(on.context("no value")?, default, &cases)?)
                })?
            }
        };
    }
    cases
        .iter()
        .try_for_each(|(_, block)| block.move_after(dispatcher))
        .map_err(|()| anyhow!("no function"))
}
