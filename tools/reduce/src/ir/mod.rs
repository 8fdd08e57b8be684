//! Handles to LLVM's IR. Raw pointers do not leave this module, except to cross a bridge.
//!
//! inkwell will not do here: it panics on metadata operands and on token types, and a reducer
//! meets all of the IR. As in inkwell, a handle must not be used once its object is erased, nor
//! with a method for another kind of value. Every edit is first made in a process of its own.

mod anchor;
mod attribute;
mod block;
mod builder;
mod ffi;
mod global;
mod instruction;
mod metadata;
mod module;
mod value;

pub use anchor::Anchor;
pub use builder::Builder;
pub use llvm_sys::{LLVMOpcode as Opcode, LLVMTypeKind as TypeKind, LLVMValueKind as ValueKind};
pub use module::{Format, Module, Size};
pub use value::{Type, Value};
