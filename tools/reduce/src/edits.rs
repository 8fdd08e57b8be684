//! Edits that care only that the IR stays valid. Zero stands in for whatever they take away.

use crate::module::{Block, Cx, Function, Instruction, Value};
use anyhow::{Context, Result};
use llvm_sys::core::{LLVMConstNull, LLVMGetPoison, LLVMTypeOf};
use passlink::prelude::{inkwell::types::BasicTypeEnum, *};

/// Calls a function of the C API on live handles.
macro_rules! raw {
    ($function:ident($value:expr $(, $argument:expr)*)) => {
        // SAFETY: the context owns the value, which has the class that this function takes.
        unsafe { $function(passlink::ValueExt::as_value($value).as_raw() $(, $argument)*) }
    };
}
pub(crate) use raw;

/// Whether an instruction must stay at the top of its block.
pub fn is_leading(instruction: Instruction) -> bool {
    instruction.get_opcode() == InstructionOpcode::Phi || instruction.is_pad()
}

/// Whether a block is still well formed without this instruction.
pub fn is_removable(instruction: Instruction) -> bool {
    !instruction.is_terminator() && !instruction.is_pad()
}

/// Whether LLVM gives the global a meaning by its name, as it does `llvm.used`.
pub fn is_special(global: Value) -> bool {
    global.name_bytes().starts_with(b"llvm.")
}

/// The operands that any other value of their type could replace, less a call's callee.
pub fn free_operands(user: Instruction) -> impl Iterator<Item = (u32, Value)> {
    let count = user.get_num_operands() - u32::from(user.is_call());
    let all = (0..count).filter_map(move |index| Some((index, user.operand(index)?)));
    all.filter(move |&(index, it)| it.type_of().basic().is_some() && user.is_free_operand(index))
}

/// The calls that name a function, and have its signature.
pub fn direct_calls(function: Function) -> impl Iterator<Item = Instruction> {
    function.users().into_iter().filter(move |user| user.direct_callee() == Some(function))
}

/// One entry for each edge that leaves a block.
pub fn targets(block: Block) -> Vec<Block> {
    block.get_terminator().map(Instruction::targets).unwrap_or_default()
}

/// The targets that [`retain_targets`] cannot drop one by one.
pub fn fixed_targets(block: Block) -> Vec<Block> {
    use InstructionOpcode::*;
    match block.get_terminator().map(Instruction::get_opcode) {
        Some(Br | Switch | IndirectBr) => Vec::new(),
        Some(Invoke) => targets(block)[..1].into(),
        _ => targets(block),
    }
}

pub fn release(cx: &Cx, value: impl Into<Value>) -> Result<()> {
    let value = value.into();
    if !value.is_used() {
        return Ok(());
    }
    // SAFETY: the context owns the type and its constants. A token has only its null.
    let blank = unsafe {
        let of = LLVMTypeOf(value.as_raw());
        let has_null = matches!(value.type_of(), Type::Basic(_) | Type::Token);
        Value::from_raw(if has_null { LLVMConstNull(of) } else { LLVMGetPoison(of) })
    };
    cx.replace_uses(value, blank.context("the type has no constant")?)
}

pub fn erase(cx: &Cx, instruction: Instruction) -> Result<()> {
    release(cx, instruction).and_then(|()| cx.erase(instruction))
}

pub fn erase_global(cx: &Cx, global: Value) -> Result<()> {
    release(cx, global).and_then(|()| cx.erase_global(global))
}

/// Of a function or a variable. No alias may name a declaration, so its aliases go.
pub fn make_declaration(cx: &Cx, global: Value) -> Result<()> {
    for alias in global.uses().into_iter().map(|it| it.user).filter(|it| it.kind() == Kind::Alias) {
        cx.replace_uses(alias, global).and_then(|()| cx.erase_global(alias))?;
    }
    cx.erase_definition(global)
}

/// Drops the edges to the blocks that `keep` refuses. A block that is left with none returns.
pub fn retain_targets(cx: &Cx, block: Block, keep: impl Fn(Block) -> bool) -> Result<()> {
    let (old, all) = (block.get_terminator().context("no terminator")?, targets(block));
    let kept: Vec<_> = all.iter().copied().filter(|&to| keep(to)).collect();
    if !kept.is_empty() && kept.len() == all.len() {
        return Ok(());
    }
    if old.get_opcode() == InstructionOpcode::Invoke {
        cx.remove_unwind_edge(old)?;
        return retain_targets(cx, block, keep);
    }
    release(cx, old)?;
    let zero =
        block.function().and_then(|it| it.return_type().basic()).map(BasicTypeEnum::const_zero);
    let on = || old.operand(0).and_then(ValueExt::value).context("no condition");
    cx.set_terminator(block, |builder| {
        Ok(match (&kept[..], old.get_opcode()) {
            ([], _) => builder.build_return(zero.as_ref().map(|zero| zero as _))?,
            (&[only], _) => builder.build_unconditional_branch(only)?,
            (&[default, ..], InstructionOpcode::Switch) => {
                let cases: Vec<_> = old.cases().into_iter().filter(|&(_, to)| keep(to)).collect();
                let others = &cases[cases.len() + 1 - kept.len()..];
                builder.build_switch(on()?.into_int_value(), default, others)?
            }
            _ => builder.build_indirect_branch(on()?, &kept)?,
        })
    })
    .map(drop)
}

/// Gives a function another result, the parameters that `keep` accepts, and `more` after those.
pub fn reshape(
    cx: &Cx,
    function: Function,
    result: Type<'static>,
    keep: impl Fn(Value) -> bool,
    more: &[BasicTypeEnum<'static>],
) -> Result<Function> {
    let mut parameters = Vec::new();
    for (index, parameter) in (0..).zip(function.parameters()) {
        match keep(parameter.into()) {
            true => parameters.push(Parameter::Kept(index)),
            false => release(cx, parameter)?,
        }
    }
    parameters.extend(more.iter().copied().map(Parameter::Added));
    if result != function.return_type() {
        direct_calls(function).try_for_each(|call| release(cx, call))?;
    }
    cx.change_signature(function, result, &parameters)?.context("its signature is fixed")
}

/// Gives a function more parameters, and returns them.
pub fn add_parameters(
    cx: &Cx,
    function: Function,
    types: &[BasicTypeEnum<'static>],
) -> Result<Vec<Value>> {
    let count = function.count_params() as usize;
    let longer = reshape(cx, function, function.return_type(), |_| true, types)?;
    Ok(longer.parameters().skip(count).map(Value::from).collect())
}

/// Gives a function another result type, which is zero wherever it returns.
pub fn set_result(cx: &Cx, function: Function, result: Type<'static>) -> Result<Function> {
    if result == function.return_type() {
        Ok(function)
    } else {
        reshape(cx, function, result, |_| true, &[])
    }
}
