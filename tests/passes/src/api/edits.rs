//! One small pass for each kind of edit.

use super::call;
use passlink::prelude::*;

inventory::submit! {
    plugin!(
        "edit",
        Pass::function("edit-ends", ends),
        Pass::function("edit-around", around),
        Pass::function("edit-local", local),
        Pass::function("edit-erase", erase),
        Pass::function("edit-guard", guard),
        Pass::function("edit-edges", edges),
        Pass::function("edit-revive", revive),
        Pass::function("edit-nested", nested),
        Pass::loops("edit-split-loop", |natural_loop, cx| {
            cx.split_block(natural_loop.header().start().context("no start")?)?;
            Ok(Changed::Anything)
        }),
        Pass::function("edit-pointers", pointers),
        Pass::module("edit-lists", lists),
    )
}
option! { ONLY: Option<NamePattern> = None, "edit-only", "The functions for edit-ends" }

fn ends(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let is_marked = function.annotations().iter().any(|text| text == "edit");
    if is_marked || ONLY.get().is_none_or(|pattern| pattern.matches(function)) {
        function.entry().map(|at| call("enter", at, cx)).transpose()?;
        function.exits().into_iter().try_for_each(|at| call("leave", at, cx).map(drop))?;
    }
    Ok(Changed::Nothing)
}

fn around(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for site in function.instructions().filter(|it| it.is_call()) {
        site.before().map(|at| call("before", at, cx)).transpose()?;
        if let Some(at) = site.after() {
            call("after", at, cx)?;
            call("later", at, cx)?;
        }
    }
    Ok(Changed::Nothing)
}

fn local(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let byte = cx.module().get_context().i8_type();
    cx.insert(function.entry().context("no entry")?, |builder| {
        Ok(builder.build_store(builder.build_alloca(byte, "local")?, byte.const_zero())?)
    })?;
    Ok(Changed::Nothing)
}

/// Erases what is named `erase...`, and the instruction behind `next...`, ahead of the walk.
/// `zero...` becomes 0.
fn erase(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for instruction in function.instructions() {
        let name = instruction.name();
        ensure!(!name.starts_with("unseen"), "the walk met %{name}");
        if name.starts_with("erase") {
            cx.erase(instruction)?;
            ensure!(instruction.function().is_none() && instruction.after().is_none());
        } else if name.starts_with("next") {
            cx.erase(instruction.get_next_instruction().context("no next")?)?;
        } else if name.starts_with("zero") {
            cx.replace(instruction, cx.module().get_context().i32_type().const_zero())?;
        }
    }
    Ok(Changed::Nothing)
}

fn guard(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for access in function.instructions() {
        if let (Some(memory), Some(at)) = (access.accessed(), access.before()) {
            let is_null = cx.insert(at, |it| Ok(it.build_is_null(memory.pointer(), "null")?))?;
            call("report", cx.only_if(at, is_null)?, cx)?;
            cx.remark(
                Remark::Passed,
                "Guarded",
                access,
                format_args!("guarded a {}", access.opcode_name()),
            );
        } else if access.is_call() {
            cx.remark(Remark::Missed, "Call", access, "calls are not guarded");
        } else if access.is_terminator() {
            cx.remark(Remark::Analysis, "End", access, "a block ends");
        }
    }
    Ok(Changed::Nothing)
}

fn edges(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for from in function.get_basic_blocks() {
        for to in from.successors() {
            if let Some(block) = cx.split_edge(from, to)? {
                block.set_name(&format!("{}.{}", from.name(), to.name()));
            }
        }
    }
    Ok(Changed::Nothing)
}

/// Uses an instruction that it has erased.
fn revive(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let first = function.instructions().next().context("no instruction")?;
    let value = first.value().context("no value")?.into_int_value();
    cx.erase(first)?;
    cx.insert(function.exits()[0], |builder| Ok(builder.build_not(value, "")?))?;
    Ok(Changed::Nothing)
}

/// Splits the block that a builder points into.
fn nested(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    let at = function.entry().context("no entry")?;
    cx.insert(at, |_| cx.split_block(at))?;
    Ok(Changed::Nothing)
}

/// Replaces each parameter by what its name says: `slot...`, or the name of a variable.
fn pointers(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    for parameter in function.parameters() {
        if parameter.name().starts_with("slot") {
            cx.replace_uses(parameter, cx.alloca(function, cx.module().get_context().i8_type())?)?;
        } else if let Some(variable) = cx.module().get_global(&parameter.name()) {
            cx.replace_uses(parameter, variable)?;
        }
    }
    Ok(Changed::Nothing)
}

fn lists(module: &Module, cx: &PassContext) -> Result<Changed> {
    for global in module.get_globals().filter(|it| !it.get_name().to_bytes().starts_with(b"llvm."))
    {
        cx.keep(global);
    }
    let signature = module.get_context().void_type().fn_type(&[], false);
    cx.add_constructor(module.declare("start", signature)?, 101);
    cx.add_destructor(module.declare("stop", signature)?, 102);
    Ok(Changed::Nothing)
}
