//! How handles cross to C, and the declarations of `cpp/ir.cpp`.

use super::{Module, Type, Value};
use llvm_sys::prelude::*;
use passlink::bytes::BufferRef;
use std::{ffi::c_void, ptr::NonNull};

pub use llvm_sys::{core::*, debuginfo::*};

/// Defines methods that pass their receiver and arguments to the C function after the `=`.
macro_rules! methods {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident($($arg:ident: $type:ty),*) $(-> $result:ty)?
        = $function:ident;)*) => {$(
        $(#[$doc])*
        $vis fn $name(self $(, $arg: $type)*) $(-> $result)? {
            use $crate::ir::ffi::{self, Cross};
            // SAFETY: the context owns what the handles point to, until it is erased.
            unsafe { ffi::$function(self.cross() $(, $arg.cross())*) }.cross()
        }
    )*};
}
pub(super) use methods;

/// A conversion between one of our types and its counterpart in C.
pub trait Cross<To> {
    fn cross(self) -> To;
}

impl<T> Cross<T> for T {
    fn cross(self) -> T {
        self
    }
}

macro_rules! crossings {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl Cross<$to> for $from {
            fn cross(self) -> $to {
                let convert: fn($from) -> $to = $convert;
                convert(self)
            }
        }
    )*};
}

crossings! {
    bool => LLVMBool: LLVMBool::from;
    LLVMBool => bool: |flag| flag != 0;
    Module => LLVMModuleRef: Module::raw;
    Type => LLVMTypeRef: |handle| handle.0;
    LLVMTypeRef => Type: Type;
    Value => LLVMValueRef: Value::raw;
    Option<Value> => LLVMValueRef: |handle| handle.map_or(std::ptr::null_mut(), Value::raw);
    LLVMValueRef => Option<Value>: |raw| NonNull::new(raw).map(Value);
    LLVMValueRef => Value: |raw| Value(NonNull::new(raw).expect("a value"));
    // SAFETY: it only casts the pointer.
    Value => LLVMBasicBlockRef: |block| unsafe { LLVMValueAsBasicBlock(block.raw()) };
    // SAFETY: it only casts the pointer.
    LLVMBasicBlockRef => Option<Value>: |raw| unsafe { LLVMBasicBlockAsValue(raw) }.cross();
    LLVMBasicBlockRef => Value: |raw| Cross::<Option<Value>>::cross(raw).expect("a block");
}

/// A list of `count` elements that C fills.
///
/// # Safety
/// `fill` writes exactly `count` elements.
pub unsafe fn filled<T>(count: u32, fill: impl FnOnce(*mut T)) -> Vec<T> {
    let mut list = Vec::with_capacity(count as usize);
    fill(list.as_mut_ptr());
    // SAFETY: the caller vouches for the elements.
    unsafe { list.set_len(count as usize) };
    list
}

unsafe extern "C" {
    pub fn passlink_reduce_anchor(value: LLVMValueRef) -> *mut c_void;
    pub fn passlink_reduce_anchored(anchor: *mut c_void) -> LLVMValueRef;
    pub fn passlink_reduce_release(anchor: *mut c_void);
    pub fn passlink_reduce_write(module: LLVMModuleRef, bitcode: bool, order: bool, to: BufferRef);

    pub fn passlink_reduce_is_unused(global: LLVMValueRef) -> bool;
    pub fn passlink_reduce_erase_global(global: LLVMValueRef);
    pub fn passlink_reduce_delete_body(function: LLVMValueRef);
    pub fn passlink_reduce_is_dso_local(global: LLVMValueRef) -> bool;
    pub fn passlink_reduce_clear_dso_local(global: LLVMValueRef);
    pub fn passlink_reduce_reshape(
        function: LLVMValueRef,
        result: LLVMTypeRef,
        keep: *const bool,
        more: *const LLVMTypeRef,
        more_count: usize,
    ) -> LLVMValueRef;

    pub fn passlink_reduce_forget_edge(block: LLVMValueRef, predecessor: LLVMValueRef);
    pub fn passlink_reduce_delete_blocks(blocks: *const LLVMValueRef, count: usize);
    pub fn passlink_reduce_merge_block(block: LLVMValueRef);

    pub fn passlink_reduce_invoke_to_call(invoke: LLVMValueRef);
    pub fn passlink_reduce_inline(call: LLVMValueRef);
    pub fn passlink_reduce_drop_bundle(call: LLVMValueRef, index: u32);
    pub fn passlink_reduce_simplified(instruction: LLVMValueRef) -> LLVMValueRef;
    pub fn passlink_reduce_promote(alloca: LLVMValueRef);
    pub fn passlink_reduce_operand_is_free(instruction: LLVMValueRef, index: u32) -> bool;
    pub fn passlink_reduce_move_before(instruction: LLVMValueRef, next: LLVMValueRef);
    pub fn passlink_reduce_flags(instruction: LLVMValueRef) -> u32;
    pub fn passlink_reduce_set_flags(instruction: LLVMValueRef, flags: u32);

    pub fn passlink_reduce_erase_record(record: LLVMDbgRecordRef);
    pub fn passlink_reduce_clear_named(named: LLVMNamedMDNodeRef);
    pub fn passlink_reduce_erase_named(named: LLVMNamedMDNodeRef);
    pub fn passlink_reduce_is_tuple(node: LLVMValueRef) -> bool;
    pub fn passlink_reduce_is_distinct(node: LLVMValueRef) -> bool;
}
