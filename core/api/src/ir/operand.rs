//! Values and types of every kind, those that inkwell has no name for included.

use crate::InstructionExt;
use inkwell::{
    basic_block::BasicBlock,
    types::{AsTypeRef, BasicTypeEnum, FunctionType},
    values::{BasicValue, BasicValueEnum, InstructionValue},
};
use llvm_sys::{
    LLVMTypeKind::*,
    core::*,
    prelude::{LLVMTypeRef, LLVMValueRef},
};
use std::{ffi::CStr, ptr};

/// An operand of an instruction, or a parameter of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operand<'ir> {
    /// A number, pointer, vector or aggregate.
    Value(BasicValueEnum<'ir>),
    /// Where a terminator goes.
    Block(BasicBlock<'ir>),
    /// A token, or a value of a target's own type, that an instruction made.
    OpaqueResult(InstructionValue<'ir>),
    /// Metadata, or a constant or parameter of such a type.
    Opaque(Type<'ir>),
}

impl<'ir> Operand<'ir> {
    /// # Safety
    /// `value` lives for `'ir`.
    pub(crate) unsafe fn new(value: LLVMValueRef) -> Self {
        // SAFETY: the caller keeps the value alive, and each constructor gets the kind it asks for.
        unsafe {
            match Type::new(LLVMTypeOf(value)) {
                Type::Basic(_) => Self::Value(BasicValueEnum::new(value)),
                Type::Label if LLVMValueIsBasicBlock(value) != 0 => {
                    Self::Block(BasicBlock::new(LLVMValueAsBasicBlock(value)).expect("not null"))
                }
                other if LLVMIsAInstruction(value).is_null() => Self::Opaque(other),
                _ => Self::OpaqueResult(InstructionValue::new(value)),
            }
        }
    }

    /// The value, if inkwell can name it.
    pub fn value(self) -> Option<BasicValueEnum<'ir>> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// The instruction whose result this is.
    pub fn instruction(self) -> Option<InstructionValue<'ir>> {
        match self {
            Self::Value(value) => value.as_instruction_value(),
            Self::OpaqueResult(instruction) => Some(instruction),
            Self::Block(_) | Self::Opaque(_) => None,
        }
    }

    /// Its type.
    pub fn get_type(self) -> Type<'ir> {
        match self {
            Self::Value(value) => Type::Basic(value.get_type()),
            Self::Block(_) => Type::Label,
            Self::OpaqueResult(instruction) => instruction.result_type(),
            Self::Opaque(opaque) => opaque,
        }
    }
}

/// Any of LLVM's types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type<'ir> {
    /// A number, pointer, vector or aggregate.
    Basic(BasicTypeEnum<'ir>),
    /// A function's signature.
    Function(FunctionType<'ir>),
    /// `void`.
    Void,
    /// `label`.
    Label,
    /// `token`.
    Token,
    /// `metadata`.
    Metadata,
    /// `x86_amx`.
    Amx,
    /// `target("NAME", ...)`.
    Target(&'ir CStr),
}

impl<'ir> Type<'ir> {
    /// # Safety
    /// `raw` lives for `'ir`.
    pub(crate) unsafe fn new(raw: LLVMTypeRef) -> Self {
        // SAFETY: the caller keeps the type alive, and each constructor gets the kind it asks for.
        unsafe {
            match LLVMGetTypeKind(raw) {
                LLVMFunctionTypeKind => Self::Function(FunctionType::new(raw)),
                LLVMVoidTypeKind => Self::Void,
                LLVMLabelTypeKind => Self::Label,
                LLVMTokenTypeKind => Self::Token,
                LLVMMetadataTypeKind => Self::Metadata,
                LLVMX86_AMXTypeKind => Self::Amx,
                LLVMTargetExtTypeKind => {
                    Self::Target(CStr::from_ptr(LLVMGetTargetExtTypeName(raw)))
                }
                _ => Self::Basic(BasicTypeEnum::new(raw)),
            }
        }
    }

    /// A structure's fields, an array's or vector's element, or a function's result and parameters.
    pub fn parts(self) -> Vec<Self> {
        let raw = match self {
            Self::Basic(basic) => basic.as_type_ref(),
            Self::Function(function) => function.as_type_ref(),
            _ => return Vec::new(),
        };
        // SAFETY: the LLVM context owns a type and its parts for 'ir, and the vector has room.
        unsafe {
            let mut parts = vec![ptr::null_mut(); LLVMGetNumContainedTypes(raw) as usize];
            LLVMGetSubtypes(raw, parts.as_mut_ptr());
            parts.into_iter().map(|part| Self::new(part)).collect()
        }
    }
}
