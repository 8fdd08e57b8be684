//! Questions about an instruction.

use crate::{Location, Operand, Position, Type, Value, ValueExt, ffi};
use inkwell::{
    AtomicOrdering,
    basic_block::BasicBlock,
    values::{AsValueRef, FunctionValue, InstructionOpcode, InstructionValue, IntValue},
};
use llvm_sys::core::*;

/// `PasslinkProperty`.
#[repr(C)]
pub enum Property {
    ReadsMemory,
    WritesMemory,
    HasSideEffects,
    AlwaysContinues,
    IsPad,
    IsPromotable,
}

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
    /// Its opcode as IR text spells it, such as `getelementptr`.
    fn opcode_name(self) -> &'static str;

    /// The type of its result.
    fn result_type(self) -> Type<'ir>;

    /// The type that an `alloca` makes room for, that a `getelementptr` steps over, or that a call
    /// takes its callee to have.
    fn element_type(self) -> Option<Type<'ir>>;

    /// Whether an operand may be any value of its type. Some must be constants, such as the index of
    /// a structure's field.
    fn is_free_operand(self, index: u32) -> bool;

    /// Whether it is a `call`, an `invoke` or a `callbr`.
    fn is_call(self) -> bool;

    /// The function that it calls directly or through an alias.
    fn callee(self) -> Option<FunctionValue<'ir>>;

    /// The function that it names itself, and calls with that function's own signature.
    fn direct_callee(self) -> Option<FunctionValue<'ir>>;

    /// What a call goes to, which may be a pointer or inline assembly. It is the last operand.
    fn called_value(self) -> Option<Value<'ir>>;

    /// The arguments, if it is a call. They are its first operands.
    fn arguments(self) -> impl ExactSizeIterator<Item = Operand<'ir>>;

    /// How many operand bundles a call has.
    fn bundle_count(self) -> u32;

    /// Where a terminator goes, with one entry for each edge.
    fn targets(self) -> Vec<BasicBlock<'ir>>;

    /// The cases of a `switch`, without its default.
    fn cases(self) -> Vec<(IntValue<'ir>, BasicBlock<'ir>)>;

    /// The entries of a PHI, one for each edge.
    fn incoming(self) -> Vec<(Value<'ir>, BasicBlock<'ir>)>;

    /// The block that one operand of a PHI comes from.
    fn incoming_block(self, index: u32) -> Option<BasicBlock<'ir>>;

    /// What a PHI is when it is reached from this block.
    fn incoming_from(self, block: BasicBlock<'ir>) -> Option<Value<'ir>> {
        self.incoming().into_iter().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    /// The lanes that a `shufflevector` picks, with `None` for poison.
    fn shuffle_mask(self) -> Vec<Option<u32>>;

    /// The ordering of an atomic access or a fence. For a `cmpxchg` it is the one on success.
    fn ordering(self) -> Option<AtomicOrdering>;

    /// The ordering of a `cmpxchg` that fails.
    fn failure_ordering(self) -> Option<AtomicOrdering>;

    /// The memory that a `load`, `store`, `atomicrmw`, `cmpxchg` or `va_arg` accesses.
    fn accessed(self) -> Option<Location<'ir>>;

    /// Whether it is a load or a store that is neither volatile nor atomic.
    fn is_simple(self) -> bool;

    /// Whether it may read memory.
    fn reads_memory(self) -> bool;

    /// Whether it may write memory. A volatile or ordered load counts.
    fn writes_memory(self) -> bool;

    /// Whether it may write memory, throw, or never return.
    fn has_side_effects(self) -> bool;

    /// Whether the next instruction is certain to run after it.
    fn always_continues(self) -> bool;

    /// Whether it is an exception pad, such as a `landingpad`.
    fn is_pad(self) -> bool;

    /// Whether it is an `alloca` that is only loaded and stored, as a whole.
    fn is_promotable(self) -> bool;

    /// The place just before it. There is none before a PHI or an exception pad, between a
    /// `musttail` call and its `ret`, or in a `naked` function.
    fn before(self) -> Option<Position<'ir>>;

    /// The first place at which its result is ready: for a PHI behind the block's PHIs, for an
    /// `invoke` or `callbr` on the normal path. There is none behind another terminator or a
    /// `musttail` call, or in a `naked` function.
    fn after(self) -> Option<Position<'ir>>;
}

impl<'ir> InstructionExt<'ir> for InstructionValue<'ir> {
    fn opcode_name(self) -> &'static str {
        str::from_utf8(ffi::passlink_opcode_name(self).get()).expect("opcodes are ASCII")
    }

    fn result_type(self) -> Type<'ir> {
        self.type_of()
    }

    fn element_type(self) -> Option<Type<'ir>> {
        let get = match self.get_opcode() {
            InstructionOpcode::Alloca => LLVMGetAllocatedType,
            InstructionOpcode::GetElementPtr => LLVMGetGEPSourceElementType,
            _ => self.is_call().then_some(LLVMGetCalledFunctionType)?,
        };
        // SAFETY: the instruction has the class that `get` takes, and its LLVM context owns the type.
        Some(unsafe { Type::new(get(self.as_value_ref())) })
    }

    fn is_free_operand(self, index: u32) -> bool {
        !self.is_erased() && ffi::passlink_is_free_operand(self, index)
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

    fn direct_callee(self) -> Option<FunctionValue<'ir>> {
        let named: FunctionValue = self.called_value()?.to()?;
        (self.element_type() == Some(Type::Function(named.get_type()))).then_some(named)
    }

    fn called_value(self) -> Option<Value<'ir>> {
        self.is_call().then(|| self.operand(self.get_num_operands() - 1))?
    }

    fn arguments(self) -> impl ExactSizeIterator<Item = Operand<'ir>> {
        // SAFETY: the handle is live, and a call.
        let count = self.is_call().then(|| unsafe { LLVMGetNumArgOperands(self.as_value_ref()) });
        self.operands().take(count.unwrap_or(0) as usize)
    }

    fn bundle_count(self) -> u32 {
        // SAFETY: the handle is live, and a call.
        if self.is_call() { unsafe { LLVMGetNumOperandBundles(self.as_value_ref()) } } else { 0 }
    }

    fn targets(self) -> Vec<BasicBlock<'ir>> {
        let raw = self.as_value_ref();
        // SAFETY: it is a live terminator with that many successors, which its function owns.
        unsafe {
            let count = if self.is_terminator() { LLVMGetNumSuccessors(raw) } else { 0 };
            (0..count).filter_map(|index| BasicBlock::new(LLVMGetSuccessor(raw, index))).collect()
        }
    }

    fn cases(self) -> Vec<(IntValue<'ir>, BasicBlock<'ir>)> {
        let is_switch = self.get_opcode() == InstructionOpcode::Switch;
        // SAFETY: it is a live switch with this successor, and its LLVM context owns the constant.
        let case =
            |edge| unsafe { IntValue::new(LLVMGetSwitchCaseValue(self.as_value_ref(), edge)) };
        let edges = (0..).zip(if is_switch { self.targets() } else { Vec::new() });
        edges.skip(1).map(|(edge, block)| (case(edge), block)).collect()
    }

    fn incoming(self) -> Vec<(Value<'ir>, BasicBlock<'ir>)> {
        (0..).map_while(|index| Some((self.operand(index)?, self.incoming_block(index)?))).collect()
    }

    fn incoming_block(self, index: u32) -> Option<BasicBlock<'ir>> {
        if self.get_opcode() != InstructionOpcode::Phi || index >= self.get_num_operands() {
            return None;
        }
        // SAFETY: it is a live PHI with this entry, and the block is in a function or the graveyard.
        unsafe { BasicBlock::new(LLVMGetIncomingBlock(self.as_value_ref(), index)) }
    }

    fn shuffle_mask(self) -> Vec<Option<u32>> {
        let (raw, is_shuffle) =
            (self.as_value_ref(), self.get_opcode() == InstructionOpcode::ShuffleVector);
        // SAFETY: it is a live shuffle with that many lanes.
        unsafe {
            let count = if is_shuffle { LLVMGetNumMaskElements(raw) } else { 0 };
            (0..count).map(|lane| LLVMGetMaskValue(raw, lane).try_into().ok()).collect()
        }
    }

    fn ordering(self) -> Option<AtomicOrdering> {
        let get = match self.get_opcode() {
            InstructionOpcode::AtomicCmpXchg => LLVMGetCmpXchgSuccessOrdering,
            _ => LLVMGetOrdering,
        };
        // SAFETY: the handle is live, and `get` takes each class of atomic instruction that is left.
        unsafe { (LLVMIsAtomic(self.as_value_ref()) != 0).then(|| get(self.as_value_ref()).into()) }
    }

    fn failure_ordering(self) -> Option<AtomicOrdering> {
        // SAFETY: the handle is live, and has this class.
        (self.get_opcode() == InstructionOpcode::AtomicCmpXchg)
            .then(|| unsafe { LLVMGetCmpXchgFailureOrdering(self.as_value_ref()) }.into())
    }

    fn accessed(self) -> Option<Location<'ir>> {
        Location::accessed_by(self)
    }

    fn is_simple(self) -> bool {
        self.ordering().is_none() && self.get_volatile() == Ok(false)
    }

    fn reads_memory(self) -> bool {
        ffi::passlink_has_property(self, Property::ReadsMemory)
    }

    fn writes_memory(self) -> bool {
        ffi::passlink_has_property(self, Property::WritesMemory)
    }

    fn has_side_effects(self) -> bool {
        ffi::passlink_has_property(self, Property::HasSideEffects)
    }

    fn always_continues(self) -> bool {
        !self.is_erased() && ffi::passlink_has_property(self, Property::AlwaysContinues)
    }

    fn is_pad(self) -> bool {
        ffi::passlink_has_property(self, Property::IsPad)
    }

    fn is_promotable(self) -> bool {
        !self.is_erased() && ffi::passlink_has_property(self, Property::IsPromotable)
    }

    fn before(self) -> Option<Position<'ir>> {
        Position::before(self)
    }

    fn after(self) -> Option<Position<'ir>> {
        Position::after(self)
    }
}
