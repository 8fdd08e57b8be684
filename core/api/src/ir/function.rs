//! Questions about a function.

use super::surviving;
use crate::{
    BlockExt, InstructionExt, Operand, Position, Type, Value, ValueExt,
    bytes::{Buffer, Bytes},
    ffi, watch,
};
use inkwell::{
    basic_block::BasicBlock,
    values::{AsValueRef, FunctionValue, InstructionValue},
};
use llvm_sys::core::LLVMGetParam;
use std::collections::HashSet;

/// What inkwell's [`FunctionValue`] lacks.
///
/// ```
/// # use passlink::prelude::*;
/// fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
///     assert_eq!(function.name(), "_Z5twicei");
///     assert_eq!(function.demangled_name(), "twice(int)");
///     let opcodes: Vec<_> = function.instructions().map(|it| it.opcode_name()).collect();
///     assert_eq!(opcodes, ["add", "ret"]);
///     Ok(Changed::Nothing)
/// }
/// # inventory::submit! { plugin!("my-function", Pass::function("my-function", run)) }
/// # fn main() { passlink_testing::run("my-function", "define i32 @_Z5twicei(i32 %x) {
/// #   %y = add i32 %x, %x
/// #   ret i32 %y }").unwrap(); }
/// ```
pub trait FunctionExt<'ir>: ValueExt<'ir> {
    /// The name as C++, Rust or D source has it; [`name`](ValueExt::name) if it is not mangled.
    fn demangled_name(self) -> String {
        Buffer::text(|name| ffi::passlink_demangle(Bytes::new(&self.name_bytes()), name))
    }

    /// The texts of its `__attribute__((annotate("...")))`, sorted.
    fn annotations(self) -> Vec<String>;

    /// Whether it is more than a declaration.
    fn has_body(self) -> bool;

    /// Its parameters, of any type.
    fn parameters(self) -> impl ExactSizeIterator<Item = Operand<'ir>>;

    /// The type of its result.
    fn return_type(self) -> Type<'ir>;

    /// Whether each of its uses in this module is a call with its own signature.
    fn is_only_called(self) -> bool;

    /// The instructions that it has now. The walk skips those that are erased on the way, and does
    /// not visit those that are added.
    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>>;

    /// The blocks that its entry does not lead to.
    fn unreachable_blocks(self) -> Vec<BasicBlock<'ir>>;

    /// The direct calls of this function and of its aliases, in the whole module.
    fn call_sites(self) -> Vec<InstructionValue<'ir>>;

    /// The functions that call it directly, each once.
    fn callers(self) -> Vec<FunctionValue<'ir>> {
        distinct(self.call_sites().into_iter().filter_map(ValueExt::function))
    }

    /// The functions that it calls directly, each once, declarations and intrinsics included.
    fn callees(self) -> Vec<FunctionValue<'ir>> {
        distinct(self.instructions().filter_map(InstructionExt::callee))
    }

    /// Where code runs once per call, behind the allocas. A declaration and a `naked` function have
    /// no such place.
    fn entry(self) -> Option<Position<'ir>>;

    /// The places before each `ret`, `resume` and `cleanupret` that leaves the function, or before
    /// the `musttail` call that belongs to one. An exception that a plain `call` lets through and
    /// `longjmp` pass none of them.
    fn exits(self) -> Vec<Position<'ir>>;
}

impl<'ir> FunctionExt<'ir> for FunctionValue<'ir> {
    fn annotations(self) -> Vec<String> {
        let all = Buffer::text(|annotations| ffi::passlink_annotations(self, annotations));
        let mut annotations: Vec<_> = all.split_terminator('\0').map(String::from).collect();
        annotations.sort();
        annotations
    }

    fn has_body(self) -> bool {
        self.get_first_basic_block().is_some()
    }

    fn parameters(self) -> impl ExactSizeIterator<Item = Operand<'ir>> {
        // SAFETY: the function owns its parameters, and the index is below their count.
        let parameter =
            move |index| unsafe { Value::from_raw(LLVMGetParam(self.as_value_ref(), index)) };
        (0..self.count_params()).map(move |index| parameter(index).expect("not null").into())
    }

    fn return_type(self) -> Type<'ir> {
        Type::Function(self.get_type()).parts()[0]
    }

    fn is_only_called(self) -> bool {
        self.uses().into_iter().all(|it| {
            let call = it.user.instruction().filter(|call| call.direct_callee() == Some(self));
            call.is_some_and(|call| it.index + 1 == call.get_num_operands())
        })
    }

    fn instructions(self) -> impl DoubleEndedIterator<Item = InstructionValue<'ir>> {
        watch::will_read(Some(self));
        surviving(ffi::list(|all| ffi::passlink_function_instructions(self, all)))
    }

    fn unreachable_blocks(self) -> Vec<BasicBlock<'ir>> {
        let (mut waiting, mut reached) =
            (Vec::from_iter(self.get_first_basic_block()), HashSet::new());
        while let Some(block) = waiting.pop() {
            if reached.insert(block) {
                waiting.extend(block.successors());
            }
        }
        self.get_basic_block_iter().filter(|block| !reached.contains(block)).collect()
    }

    fn call_sites(self) -> Vec<InstructionValue<'ir>> {
        watch::will_read(None);
        ffi::list(|all| ffi::passlink_call_sites(self, all))
    }

    fn entry(self) -> Option<Position<'ir>> {
        self.get_first_basic_block()?.start()
    }

    fn exits(self) -> Vec<Position<'ir>> {
        let exits = self.get_basic_block_iter().filter_map(|block| ffi::passlink_block_exit(block));
        exits.filter_map(InstructionExt::before).collect()
    }
}

fn distinct<'ir>(functions: impl Iterator<Item = FunctionValue<'ir>>) -> Vec<FunctionValue<'ir>> {
    let mut seen = HashSet::new();
    functions.filter(|&function| seen.insert(function)).collect()
}
