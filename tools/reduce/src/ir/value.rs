//! What all values and types can do.

use super::{TypeKind, ValueKind, ffi::*};
use llvm_sys::{LLVMValue, prelude::*};
use std::{ffi::c_char, iter, ptr::NonNull, slice};

/// Any value: a global, a constant, a parameter, a block, an instruction or metadata.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) NonNull<LLVMValue>);

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Type(pub(super) LLVMTypeRef);

impl Value {
    methods! {
        pub fn kind() -> ValueKind = LLVMGetValueKind;
        pub fn type_of() -> Type = LLVMTypeOf;
        pub fn is_constant() -> bool = LLVMIsConstant;
        pub fn is_zero() -> bool = LLVMIsNull;
        pub fn is_undefined() -> bool = LLVMIsUndef;
        pub fn as_instruction() -> Option<Value> = LLVMIsAInstruction;
        pub fn operand(index: u32) -> Value = LLVMGetOperand;
        pub fn set_operand(index: u32, value: Value) = LLVMSetOperand;
        pub fn replace_uses(with: Value) = LLVMReplaceAllUsesWith;
        fn signed_operand_count() -> i32 = LLVMGetNumOperands;
        fn first_use() -> LLVMUseRef = LLVMGetFirstUse;
        pub(super) fn context() -> LLVMContextRef = LLVMGetValueContext;
    }

    pub fn raw(self) -> LLVMValueRef {
        self.0.as_ptr()
    }

    pub fn operand_count(self) -> u32 {
        self.signed_operand_count() as u32
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// One entry for each use. Constants that are plain data keep no list of their users.
    pub fn users(self) -> impl Iterator<Item = Value> {
        // SAFETY: each use belongs to its user, which the caller does not erase while iterating.
        iter::successors(NonNull::new(self.first_use()), |&this| unsafe {
            NonNull::new(LLVMGetNextUse(this.as_ptr()))
        })
        // SAFETY: as above.
        .map(|this| unsafe { LLVMGetUser(this.as_ptr()) }.cross())
    }

    pub fn is_used(self) -> bool {
        !self.first_use().is_null()
    }

    pub fn name(self) -> Vec<u8> {
        // SAFETY: the value owns its name.
        unsafe { copied(|length| LLVMGetValueName2(self.raw(), length)) }
    }
}

impl Type {
    methods! {
        pub fn kind() -> TypeKind = LLVMGetTypeKind;
        pub fn zero() -> Value = LLVMConstNull;
        pub fn poison() -> Value = LLVMGetPoison;
        /// Of a function's type.
        pub fn result() -> Type = LLVMGetReturnType;
        pub fn width() -> u32 = LLVMGetIntTypeWidth;
        pub fn size() -> Value = LLVMSizeOf;
        fn element() -> Type = LLVMGetElementType;
        fn vector_length() -> u32 = LLVMGetVectorSize;
        fn const_int(value: u64, signed: bool) -> Value = LLVMConstInt;
        fn const_real(value: f64) -> Value = LLVMConstReal;
    }

    /// Whether a parameter and a constant can stand in for a value of this type.
    pub fn is_plain(self) -> bool {
        use TypeKind::*;
        !matches!(
            self.kind(),
            LLVMVoidTypeKind
                | LLVMLabelTypeKind
                | LLVMMetadataTypeKind
                | LLVMTokenTypeKind
                | LLVMX86_AMXTypeKind
                | LLVMTargetExtTypeKind
        )
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::LLVMVoidTypeKind
    }

    pub fn is_integer(self) -> bool {
        self.kind() == TypeKind::LLVMIntegerTypeKind
    }

    pub fn is_real(self) -> bool {
        use TypeKind::*;
        matches!(
            self.kind(),
            LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMX86_FP80TypeKind
                | LLVMFP128TypeKind
                | LLVMPPC_FP128TypeKind
        )
    }

    /// Zero, for the types that have it.
    pub fn blank(self) -> Value {
        let has_zero = self.is_plain() || self.kind() == TypeKind::LLVMTokenTypeKind;
        if has_zero { self.zero() } else { self.poison() }
    }

    /// For an integer type.
    pub fn constant(self, value: u64) -> Value {
        self.const_int(value, false)
    }

    pub fn one(self) -> Option<Value> {
        self.in_each_lane(|lane| match lane.is_integer() {
            true => Some(lane.constant(1)),
            false => lane.is_real().then(|| lane.const_real(1.0)),
        })
    }

    pub fn nan(self) -> Option<Value> {
        self.in_each_lane(|lane| lane.is_real().then(|| lane.const_real(f64::NAN)))
    }

    fn in_each_lane(self, constant: impl Fn(Self) -> Option<Value>) -> Option<Value> {
        if self.kind() != TypeKind::LLVMVectorTypeKind {
            return constant(self);
        }
        let mut lanes = vec![constant(self.element())?.raw(); self.vector_length() as usize];
        // SAFETY: the context owns the constants, and the list is only read during the call.
        Some(unsafe { LLVMConstVector(lanes.as_mut_ptr(), self.vector_length()) }.cross())
    }
}

/// The elements of one of LLVM's linked lists. The current one may be erased meanwhile.
pub(super) fn chain<T: Copy>(
    first: Option<T>,
    next: fn(T) -> Option<T>,
) -> impl Iterator<Item = T> {
    iter::successors(first, move |&this| next(this))
}

/// A copy of a string that LLVM returns as a pointer and a length.
///
/// # Safety
/// `get` returns null or that many readable bytes.
pub(super) unsafe fn copied(get: impl FnOnce(*mut usize) -> *const c_char) -> Vec<u8> {
    let mut length = 0;
    let data = get(&raw mut length);
    if data.is_null() {
        return Vec::new();
    }
    // SAFETY: the caller vouches for the bytes.
    unsafe { slice::from_raw_parts(data.cast(), length) }.to_vec()
}
