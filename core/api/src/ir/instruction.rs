//! Questions about an instruction.

use super::name_of;
use crate::{Location, Operand, Position, Type, ffi};
use inkwell::values::{
    AsValueRef, BasicValueEnum, FunctionValue, InstructionOpcode, InstructionValue,
};
use llvm_sys::core::{LLVMGetNumArgOperands, LLVMGetOperand, LLVMTypeOf};

/// What inkwell's [`InstructionValue`] lacks.
///
/// inkwell's `get_operand`, `get_type`, `get_name` and `{:?}` panic on metadata, tokens and target
/// types, which debug info, exceptions and coroutines bring. These accept all valid IR.
///
/// ```
/// # use passlink::prelude::*;
/// fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
///     let call = function.instructions().find(|it| it.is_call()).context("no call")?;
///     assert_eq!(call.callee().map(|callee| callee.name()).as_deref(), Some("llvm.coro.save"));
///     assert_eq!(call.result_type(), passlink::Type::Token);
///     assert!(call.arguments().all(|argument| argument.value().is_some()));
///     Ok(Changed::Nothing)
/// }
/// # inventory::submit! { plugin!("my-instruction", Pass::function("my-instruction", run)) }
/// # fn main() { passlink_testing::run("my-instruction", "define void @f(ptr %p) {
/// #   %t = call token @llvm.coro.save(ptr %p)
/// #   ret void }").unwrap(); }
/// ```
pub trait InstructionExt<'ir>: Copy {
    /// The name of its result, which is empty if that only has a number.
    fn name(self) -> String;

    /// Its opcode as IR text spells it, such as `getelementptr`.
    fn opcode_name(self) -> &'static str;

    /// The function that holds it; `None` once it is erased.
    fn function(self) -> Option<FunctionValue<'ir>>;

    /// The type of its result.
    fn result_type(self) -> Type<'ir>;

    /// Its result, if it has one that inkwell can name.
    fn value(self) -> Option<BasicValueEnum<'ir>>;

    /// Its operands, in LLVM's order.
    fn operands(self) -> impl ExactSizeIterator<Item = Operand<'ir>>;

    /// The instructions that use its result, each once.
    fn users(self) -> Vec<InstructionValue<'ir>>;

    /// Whether it is a `call`, an `invoke` or a `callbr`.
    fn is_call(self) -> bool;

    /// The function that it calls directly or through an alias.
    fn callee(self) -> Option<FunctionValue<'ir>>;

    /// The arguments, if it is a call.
    fn arguments(self) -> impl ExactSizeIterator<Item = Operand<'ir>>;

    /// The memory that a `load`, `store`, `atomicrmw`, `cmpxchg` or `va_arg` accesses.
    fn accessed(self) -> Option<Location<'ir>>;

    /// The place just before it. There is none before a PHI or an exception pad, between a
    /// `musttail` call and its `ret`, or in a `naked` function.
    fn before(self) -> Option<Position<'ir>>;

    /// The first place at which its result is ready: for a PHI behind the block's PHIs, for an
    /// `invoke` or `callbr` on the normal path. There is none behind another terminator or a
    /// `musttail` call, or in a `naked` function.
    fn after(self) -> Option<Position<'ir>>;
}

impl<'ir> InstructionExt<'ir> for InstructionValue<'ir> {
    fn name(self) -> String {
        String::from_utf8_lossy(&name_of(self.as_value_ref())).into_owned()
    }

    fn opcode_name(self) -> &'static str {
        str::from_utf8(ffi::passlink_opcode_name(self).get()).expect("opcodes are ASCII")
    }

    #[inline]
    fn function(self) -> Option<FunctionValue<'ir>> {
        ffi::passlink_function_of(self)
    }

    fn result_type(self) -> Type<'ir> {
        // SAFETY: the instruction's LLVM context owns the type for 'ir.
        unsafe { Type::new(LLVMTypeOf(self.as_value_ref())) }
    }

    fn value(self) -> Option<BasicValueEnum<'ir>> {
        // SAFETY: this is the live handle itself.
        unsafe { Operand::new(self.as_value_ref()) }.value()
    }

    fn operands(self) -> impl ExactSizeIterator<Item = Operand<'ir>> {
        first_operands(self, self.get_num_operands())
    }

    fn users(self) -> Vec<InstructionValue<'ir>> {
        ffi::list(|all| ffi::passlink_users(self, all))
    }

    #[inline]
    fn is_call(self) -> bool {
        use InstructionOpcode::{Call, CallBr, Invoke};
        matches!(self.get_opcode(), Call | Invoke | CallBr)
    }

    #[inline]
    fn callee(self) -> Option<FunctionValue<'ir>> {
        ffi::passlink_callee(self)
    }

    fn arguments(self) -> impl ExactSizeIterator<Item = Operand<'ir>> {
        // SAFETY: the handle is live, and a call.
        let count = self.is_call().then(|| unsafe { LLVMGetNumArgOperands(self.as_value_ref()) });
        first_operands(self, count.unwrap_or(0))
    }

    fn accessed(self) -> Option<Location<'ir>> {
        Location::accessed_by(self)
    }

    fn before(self) -> Option<Position<'ir>> {
        Position::before(self)
    }

    fn after(self) -> Option<Position<'ir>> {
        Position::after(self)
    }
}

/// A copy, because an edit during the walk may take operands from a PHI.
fn first_operands(
    instruction: InstructionValue<'_>,
    count: u32,
) -> std::vec::IntoIter<Operand<'_>> {
    // SAFETY: the module owns the operands for 'ir, and the instruction has at least `count`.
    let operand =
        |index| unsafe { Operand::new(LLVMGetOperand(instruction.as_value_ref(), index)) };
    (0..count).map(operand).collect::<Vec<_>>().into_iter()
}
