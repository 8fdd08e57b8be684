//! Prints what the API says about each named value.

use passlink::prelude::*;
use std::{ffi::c_void, fmt::Debug};

inventory::submit! {
    plugin!(
        "describe",
        Pass::module("describe-values", values),
        Pass::function("describe-facts", facts),
        Pass::function("describe-in-cpp", in_cpp),
    )
}

fn say(subject: Value, what: &str, answer: Option<impl Debug>) {
    answer.inspect(|answer| println!("{} {what} {answer:?}", subject.name()));
}

fn some<T>(list: Vec<T>) -> Option<Vec<T>> {
    Some(list).filter(|list| !list.is_empty())
}

fn values(module: &Module, cx: &PassContext) -> Result<Changed> {
    for global in module.globals() {
        let content = global.initializer();
        say(global, "is", content.map(ValueExt::kind));
        say(global, "bytes", content.and_then(|it| it.as_bytes()));
        say(
            global,
            "elements",
            content.and_then(|it| some(it.elements().take(3).map(|it| it.kind()).collect())),
        );
        say(global, "string", content.and_then(|it| it.pointed_string()).map(String::from_utf8));
        say(
            global,
            "offset",
            content.and_then(|it| cx.constant_offset(it)).map(|it| (it.0.name(), it.1)),
        );
        say(global, "label", content.and_then(|it| it.addressed_block()).map(|it| it.name()));
    }
    for it in cx.functions().flat_map(|it| it.instructions()) {
        let value = it.as_value();
        say(
            value,
            "cases",
            some(it.cases().iter().map(|(case, to)| (case.as_int(), to.name())).collect()),
        );
        say(value, "mask", some(it.shuffle_mask()));
        say(value, "orderings", it.ordering().map(|first| (first, it.failure_ordering())));
        let chain = std::iter::successors(it.source(), |it| it.inlined_at.as_deref().cloned());
        say(value, "from", some(chain.map(|it| format!("{it} in {}", it.function)).collect()));
    }
    Ok(Changed::Nothing)
}

fn facts(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for it in function.instructions().filter(|it| !it.name().is_empty()) {
        let value = it.as_value();
        say(
            value,
            "zeros",
            cx.known_bits(it, it).map(|known| known.zeros).filter(|&zeros| zeros != 0),
        );
        say(value, "range", cx.signed_range(it, it));
        say(value, "equals", cx.simplified(it));
        say(value, "library", cx.library_function(it));
        say(value, "speculatable", (!it.is_call()).then(|| cx.is_speculatable(it, it)));
        say(value, "latency", cx.cost(it, Cost::Latency).filter(|&cost| cost > 4).map(|_| "high"));
        let clobber = cx.clobber(it).map(|access| match access {
            MemoryAccess::Entry(_) => "the entry".into(),
            MemoryAccess::Instruction(write) => write.as_value().to_string(),
            MemoryAccess::Phi(block) => format!("a phi in {}", block.name()),
        });
        say(value, "sees", clobber);
        let scev = cx.evolution(function, it).filter(|it| it.natural_loop().is_some());
        say(value, "evolves", scev.as_ref());
        say(value, "ends", scev.and_then(|it| it.at_exit(it.natural_loop()?, cx)));
    }
    Ok(Changed::Nothing)
}

fn in_cpp(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    unsafe extern "C" {
        fn dominator_tree_depth(analyses: *mut c_void, function: FunctionValue) -> u32;
    }
    // SAFETY: the manager and the function outlive the call.
    let depth = unsafe { dominator_tree_depth(cx.analysis_manager(function), function) };
    say(function.into(), "depth", Some(depth));
    Ok(Changed::Nothing)
}
