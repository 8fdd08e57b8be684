//! Instructions.

use super::{Opcode, Type, Value, ValueKind, ffi::*};
use llvm_sys::LLVMAtomicOrdering;

impl Value {
    methods! {
        pub fn opcode() -> Opcode = LLVMGetInstructionOpcode;
        pub fn block() -> Value = LLVMGetInstructionParent;
        pub fn next_instruction() -> Option<Value> = LLVMGetNextInstruction;
        pub fn move_before(next: Value) = passlink_reduce_move_before;
        /// What LLVM knows an instruction to be equal to.
        pub fn simplified() -> Option<Value> = passlink_reduce_simplified;
        /// Turns an alloca into registers, if it is only loaded and stored.
        pub fn promote() = passlink_reduce_promote;
        pub fn flags() -> u32 = passlink_reduce_flags;
        pub fn set_flags(flags: u32) = passlink_reduce_set_flags;
        pub fn has_nsw() -> bool = LLVMGetNSW;
        pub fn has_nuw() -> bool = LLVMGetNUW;
        pub fn allocated_type() -> Type = LLVMGetAllocatedType;
        pub fn incoming_block(index: u32) -> Value = LLVMGetIncomingBlock;

        pub fn is_volatile() -> bool = LLVMGetVolatile;
        pub fn set_volatile(is: bool) = LLVMSetVolatile;
        pub fn is_atomic() -> bool = LLVMIsAtomic;
        pub fn ordering() -> LLVMAtomicOrdering = LLVMGetOrdering;
        pub fn set_ordering(ordering: LLVMAtomicOrdering) = LLVMSetOrdering;
        pub fn success_ordering() -> LLVMAtomicOrdering = LLVMGetCmpXchgSuccessOrdering;
        pub fn set_success_ordering(ordering: LLVMAtomicOrdering) = LLVMSetCmpXchgSuccessOrdering;
        pub fn set_failure_ordering(ordering: LLVMAtomicOrdering) = LLVMSetCmpXchgFailureOrdering;
        pub fn sync_scope() -> u32 = LLVMGetAtomicSyncScopeID;
        pub fn set_sync_scope(scope: u32) = LLVMSetAtomicSyncScopeID;

        pub fn callee() -> Value = LLVMGetCalledValue;
        pub fn called_type() -> Type = LLVMGetCalledFunctionType;
        pub fn argument_count() -> u32 = LLVMGetNumArgOperands;
        pub fn call_convention() -> u32 = LLVMGetInstructionCallConv;
        pub fn set_call_convention(convention: u32) = LLVMSetInstructionCallConv;
        pub fn bundle_count() -> u32 = LLVMGetNumOperandBundles;
        pub fn drop_bundle(index: u32) = passlink_reduce_drop_bundle;
        pub fn inline() = passlink_reduce_inline;

        fn as_terminator() -> Option<Value> = LLVMIsATerminatorInst;
        fn takes_any_value(operand: u32) -> bool = passlink_reduce_operand_is_free;
        fn erase_from_block() = LLVMInstructionEraseFromParent;
    }

    pub fn function(self) -> Value {
        self.block().function_of_block()
    }

    pub fn is_terminator(self) -> bool {
        self.as_terminator().is_some()
    }

    pub fn is_call(self) -> bool {
        matches!(self.opcode(), Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    }

    /// Whether an instruction must stay at the top of its block.
    pub fn is_leading(self) -> bool {
        self.opcode() == Opcode::LLVMPHI || self.is_pad()
    }

    fn is_pad(self) -> bool {
        use Opcode::*;
        matches!(self.opcode(), LLVMLandingPad | LLVMCatchPad | LLVMCleanupPad | LLVMCatchSwitch)
    }

    /// Whether a block is still well formed without this instruction.
    pub fn is_removable(self) -> bool {
        !self.is_terminator() && !self.is_pad()
    }

    /// The function that a call names, if their types agree.
    pub fn direct_callee(self) -> Option<Value> {
        let callee = self.is_call().then(|| self.callee())?;
        let is_function = callee.kind() == ValueKind::LLVMFunctionValueKind;
        (is_function && callee.value_type() == self.called_type()).then_some(callee)
    }

    /// The calls that name a function.
    pub fn direct_calls(self) -> impl Iterator<Item = Value> {
        let instructions = self.users().filter_map(Self::as_instruction);
        instructions.filter(move |user| user.direct_callee() == Some(self))
    }

    /// Whether a function has no use but as a callee.
    pub fn is_only_called(self) -> bool {
        self.users().count() == self.direct_calls().count()
    }

    /// The operands that any other value of their type could replace, less a call's callee.
    pub fn free_operands(self) -> impl Iterator<Item = u32> {
        let count = self.operand_count() - u32::from(self.is_call());
        (0..count).filter(move |&index| {
            self.operand(index).type_of().is_plain() && self.takes_any_value(index)
        })
    }

    /// Sets an operand, and in a phi the other entries for the same block, which must agree.
    pub fn replace_operand(self, index: u32, with: Value) {
        if self.opcode() != Opcode::LLVMPHI {
            return self.set_operand(index, with);
        }
        let twins = (0..self.operand_count())
            .filter(|&other| self.incoming_block(other) == self.incoming_block(index));
        twins.for_each(|twin| self.set_operand(twin, with));
    }

    /// Erases an instruction; `with` stands in for it.
    pub fn replace(self, with: Value) {
        if self.opcode() == Opcode::LLVMAlloca {
            // These markers take an alloca or poison.
            let markers = self.users().filter(|user| user.marks_lifetime());
            let poison = self.type_of().poison();
            markers.collect::<Vec<_>>().into_iter().for_each(|call| call.set_operand(0, poison));
        }
        self.replace_uses(with);
        self.erase_from_block();
    }

    /// Erases an instruction; zero stands in for it.
    pub fn erase(self) {
        match self.type_of() {
            result if result.is_void() => self.erase_from_block(),
            result => self.replace(result.blank()),
        }
    }

    fn marks_lifetime(self) -> bool {
        self.direct_callee().is_some_and(|callee| callee.name().starts_with(b"llvm.lifetime."))
    }
}
