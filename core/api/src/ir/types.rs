//! Types of every kind, those that inkwell has no name for included.

use crate::{Value, ffi, ir::constant::RawInteger};
use inkwell::types::{AsTypeRef, BasicTypeEnum, FunctionType};
use llvm_sys::{LLVMTypeKind::*, core::*, prelude::LLVMTypeRef};
use std::{ffi::CStr, ptr};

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

    /// The type, if inkwell can name it.
    pub fn basic(self) -> Option<BasicTypeEnum<'ir>> {
        if let Self::Basic(basic) = self { Some(basic) } else { None }
    }

    /// Its constant with no bit set, if inkwell can name the type.
    pub fn zero(self) -> Option<Value<'ir>> {
        Some(self.basic()?.const_zero().into())
    }

    /// A constant of an integer type, or of a vector with that in every lane. It is cut to the width.
    pub fn int(self, number: i128) -> Option<Value<'ir>> {
        let (raw, words) = (
            self.basic()?.as_type_ref(),
            RawInteger { with_sign: number, without_sign: number as u128 },
        );
        // SAFETY: the LLVM context owns the type and the constant for 'ir.
        unsafe { ffi::passlink_make_integer(raw, &words) }
    }

    /// The same for a floating-point type.
    pub fn float(self, number: f64) -> Option<Value<'ir>> {
        // SAFETY: the LLVM context owns the type and the constant for 'ir.
        unsafe { ffi::passlink_make_real(self.basic()?.as_type_ref(), number) }
    }

    /// Its `poison`, if inkwell can name the type.
    pub fn poison(self) -> Option<Value<'ir>> {
        // SAFETY: the LLVM context owns the type and the constant for 'ir.
        unsafe { Value::from_raw(LLVMGetPoison(self.basic()?.as_type_ref())) }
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
