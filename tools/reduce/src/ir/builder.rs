//! Makes new instructions.

use super::{Opcode, Type, Value, ffi::*};
use llvm_sys::{LLVMIntPredicate, prelude::*};
use std::{ffi::c_char, ptr};

pub struct Builder(LLVMBuilderRef);

const UNNAMED: *const c_char = c"".as_ptr();

/// Calls one of the C API's builder functions.
macro_rules! build {
    ($builder:ident.$function:ident($($arg:expr),*)) => {
        // SAFETY: `Builder` owns the builder, and the context owns what the handles point to.
        Cross::<Value>::cross(unsafe { $function($builder.0 $(, $arg.cross())*) })
    };
}

impl Builder {
    pub fn before(instruction: Value) -> Self {
        // SAFETY: the module owns the instruction, and `self` owns the builder.
        unsafe {
            let builder = LLVMCreateBuilderInContext(instruction.context());
            LLVMPositionBuilderBefore(builder, instruction.raw());
            Self(builder)
        }
    }

    pub fn return_value(&self, value: Value) {
        build!(self.LLVMBuildRet(value));
    }

    /// Returns zero, or nothing, as `function` demands.
    pub fn return_blank(&self, function: Value) {
        match function.value_type().result() {
            result if result.is_void() => _ = build!(self.LLVMBuildRetVoid()),
            result => self.return_value(result.blank()),
        }
    }

    pub fn branch(&self, to: Value) {
        build!(self.LLVMBuildBr(to));
    }

    pub fn switch(&self, on: Value, default: Value) -> Value {
        build!(self.LLVMBuildSwitch(on, default, 0))
    }

    pub fn indirect_branch(&self, address: Value) -> Value {
        build!(self.LLVMBuildIndirectBr(address, 0))
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        build!(self.LLVMBuildBinOp(opcode, left, right, UNNAMED))
    }

    pub fn compare(&self, predicate: LLVMIntPredicate, left: Value, right: Value) -> Value {
        build!(self.LLVMBuildICmp(predicate, left, right, UNNAMED))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        build!(self.LLVMBuildSelect(condition, then, otherwise, UNNAMED))
    }

    pub fn resize(&self, integer: Value, to: Type, signed: bool) -> Value {
        build!(self.LLVMBuildIntCast2(integer, to, signed, UNNAMED))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        build!(self.LLVMBuildCast(opcode, value, to, UNNAMED))
    }

    pub fn load(&self, of: Type, address: Value) -> Value {
        build!(self.LLVMBuildLoad2(of, address, UNNAMED))
    }

    /// A pointer into this process, for code that will run in it.
    pub fn address(&self, address: usize) -> Value {
        // SAFETY: the context is never destroyed.
        let (integer, pointer) = unsafe {
            let context = LLVMGetBuilderContext(self.0);
            (Type(LLVMInt64TypeInContext(context)), Type(LLVMPointerTypeInContext(context, 0)))
        };
        self.cast(Opcode::LLVMIntToPtr, integer.constant(address as u64), pointer)
    }

    /// Calls a function of this process.
    pub fn call(&self, function: extern "C" fn()) {
        let (callee, none) = (self.address(function as usize).raw(), ptr::null_mut());
        // SAFETY: `self` owns the builder, and the context is never destroyed.
        unsafe {
            let void = LLVMVoidTypeInContext(LLVMGetBuilderContext(self.0));
            LLVMBuildCall2(
                self.0,
                LLVMFunctionType(void, none, 0, 0),
                callee,
                none.cast(),
                0,
                UNNAMED,
            );
        }
    }

    pub fn fill(&self, address: Value, byte: Value, size: Value) {
        build!(self.LLVMBuildMemSet(address, byte, size, 1));
    }
}

impl Drop for Builder {
    fn drop(&mut self) {
        // SAFETY: `self` owns the builder, and this is its last use.
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
