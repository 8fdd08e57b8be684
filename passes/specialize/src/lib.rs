//! Gives the calls that pass the same constants their own copy of the callee, with those folded in.
//! A copy stays if it is clearly smaller, or if a call through a pointer has become a direct one.
#![forbid(unsafe_code)]

use inkwell::attributes::AttributeLoc;
use passlink::prelude::*;
use std::{cmp::Reverse, collections::HashMap};

inventory::submit! {
    plugin!(
        "specialize",
        Pass::module("specialize", run)
            .at(Point::OptimizerEarly)
            .at(Point::FullLinkTimeOptimizationEarly)
            .levels(&[Level::O2, Level::O3])
            .phases(&[Phase::NoLto, Phase::ThinLink, Phase::FullLink])
            .optional(),
    )
}
option! { COPIES: usize = 3, "specialize-copies", "The most copies of one function that are tried" }
option! { LARGEST: i64 = 1000, "specialize-size", "The size of the largest function that is copied" }
statistic! { KEPT, "copies made" }

/// The constants that a call passes and its callee uses, by their index.
type Wish<'ir> = Vec<(u32, Value<'ir>)>;

fn run(_: &Module, cx: &PassContext) -> Result<Changed> {
    for function in cx.functions().filter(|&it| may_copy(it)) {
        // By the first call too, since the order of a map is chance.
        let mut wishes = HashMap::new();
        for (order, call) in function.call_sites().into_iter().enumerate() {
            wishes.entry(constants(call, function)).or_insert((Reverse(0), order)).0.0 += 1;
        }
        let mut wishes: Vec<_> = wishes.into_iter().filter(|(it, _)| !it.is_empty()).collect();
        wishes.sort_by_key(|&(_, rank)| rank);
        let size = if wishes.is_empty() { continue } else { measure(function, cx) };
        for (wish, _) in wishes.iter().take(COPIES.get()).filter(|_| size.0 <= LARGEST.get()) {
            specialize(function, size, wish, cx)?;
        }
        if function.get_linkage() == Linkage::Internal && !function.is_used() {
            cx.erase_global(function)?;
        }
    }
    Ok(Changed::Nothing)
}

fn may_copy(function: FunctionValue) -> bool {
    // Assembly may define a label, which can exist only once.
    let is_assembly =
        |it: InstructionValue| it.called_value().is_some_and(|it| it.kind() == Kind::Assembly);
    !(function.is_interposable()
        || ["optsize", "minsize", "cold"].iter().any(|name| function.has_attribute(name))
        || function.instructions().any(is_assembly))
}

fn constants<'ir>(call: InstructionValue<'ir>, function: FunctionValue<'ir>) -> Wish<'ir> {
    let folds = |index, argument: Value| {
        let is_copied = function.attributes_at(AttributeLoc::Param(index)).get("byval").is_some();
        let is_table = argument.to().is_some_and(GlobalValue::is_constant) && !is_copied;
        is_table
            || matches!(argument.kind(), Kind::Integer | Kind::Float | Kind::Null | Kind::Function)
    };
    let may_change = call.direct_callee() == Some(function)
        && !call.function().is_some_and(|it| it.has_attribute("optnone"));
    let used = (0..).zip(function.parameters()).filter(|(_, it)| may_change && it.is_used());
    used.filter_map(|(index, _)| Some((index, call.operand(index).filter(|&it| folds(index, it))?)))
        .collect()
}

/// The size of its machine code, and how many calls it makes through pointers.
fn measure(function: FunctionValue, cx: &PassContext) -> (i64, usize) {
    let size = function.instructions().filter_map(|it| cx.cost(it, Cost::Size)).sum();
    (size, function.instructions().filter(|it| it.is_call() && it.callee().is_none()).count())
}

fn specialize<'ir>(
    function: FunctionValue<'ir>,
    (size, indirect): (i64, usize),
    wish: &Wish<'ir>,
    cx: &PassContext<'ir>,
) -> Result<()> {
    let name = format!("{}.specialized", function.name());
    let Some((copy, _)) = cx.clone_function(function, &name)? else { return Ok(()) };
    let parameters: Vec<_> = copy.parameters().collect();
    wish.iter().try_for_each(|&(index, it)| cx.replace_uses(parameters[index as usize], it))?;
    cx.run_passes(copy, "sccp,instcombine<no-verify-fixpoint>,simplifycfg,adce")?;
    let (new_size, new_indirect) = measure(copy, cx);
    if new_size * 5 > size * 4 && new_indirect >= indirect {
        return cx.erase_global(copy);
    }
    // Recursive calls in the copy may pass the same constants, and are among these.
    for call in function.call_sites().into_iter().filter(|&it| constants(it, function) == *wish) {
        cx.set_callee(call, copy)?;
        cx.remark(Remark::Passed, "Specialized", call, format_args!("now calls {}", copy.name()));
    }
    let kept = (0..copy.count_params()).filter(|&index| wish.iter().all(|it| it.0 != index));
    cx.change_signature(copy, copy.return_type(), &kept.map(Parameter::Kept).collect::<Vec<_>>())?;
    KEPT.add(1);
    Ok(())
}
