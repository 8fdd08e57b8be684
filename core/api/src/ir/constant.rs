//! What constants and globals hold.

use crate::{Kind, Type, Value, ValueExt, bytes::Buffer, ffi, watch};
use inkwell::{basic_block::BasicBlock, module::Linkage, values::GlobalValue};
use llvm_sys::core::*;

#[repr(C)]
#[derive(Default)]
pub struct RawInteger {
    pub with_sign: i128,
    pub without_sign: u128,
}
crate::mirrors!(RawInteger, PasslinkInteger);

/// What a constant or a global holds. Any value can be asked, and another kind gives `None`.
pub trait ConstantExt<'ir>: ValueExt<'ir> {
    /// An integer of at most 128 bits, or a vector with that one in every lane, read as signed. So
    /// `true` is -1.
    fn as_int(self) -> Option<i128> {
        integer(self.into()).map(|it| it.with_sign)
    }

    /// The same, read as unsigned.
    fn as_uint(self) -> Option<u128> {
        integer(self.into()).map(|it| it.without_sign)
    }

    /// A floating-point number that an `f64` holds exactly, or a vector with that one in every lane.
    fn as_float(self) -> Option<f64> {
        let mut number = 0.0;
        ffi::passlink_real(self.into(), &mut number).then_some(number)
    }

    /// Whether it is a constant with no bit set: 0, +0.0, null or `zeroinitializer`.
    fn is_zero(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.as_value().as_raw()) != 0 }
    }

    /// All the bytes of a constant array of `i8`, with the zero at the end of a C string.
    fn as_bytes(self) -> Option<Vec<u8>> {
        Buffer::optional(|bytes| ffi::passlink_constant_bytes(self.into(), bytes))
    }

    /// The C string that a pointer into a constant variable points to, without its zero.
    fn pointed_string(self) -> Option<Vec<u8>> {
        Buffer::optional(|bytes| ffi::passlink_string_at(self.into(), bytes))
    }

    /// One element of a constant array, structure or vector.
    fn element(self, index: u32) -> Option<Value<'ir>> {
        ffi::passlink_element(self.into(), index)
    }

    /// All of those.
    fn elements(self) -> impl Iterator<Item = Value<'ir>> {
        (0..).map_while(move |index| self.element(index))
    }

    /// The operands of a metadata node, of which some may be missing. A constant comes as itself.
    fn node_operands(self) -> Vec<Option<Value<'ir>>> {
        let node = self.as_value().as_raw();
        // SAFETY: the LLVM context owns the node and its operands, and the list has room for those.
        unsafe {
            if LLVMIsAMDNode(node).is_null() {
                return Vec::new();
            }
            let mut all = vec![None; LLVMGetMDNodeNumOperands(node) as usize];
            LLVMGetMDNodeOperands(node, all.as_mut_ptr().cast());
            all
        }
    }

    /// The block of a `blockaddress`.
    fn addressed_block(self) -> Option<BasicBlock<'ir>> {
        let block = self.operand(0).filter(|_| self.kind() == Kind::BlockAddress)?;
        watch::will_read(block.function());
        block.to()
    }

    /// What a variable starts with. A declaration has nothing.
    fn initializer(self) -> Option<Value<'ir>> {
        let variable: GlobalValue = self.to()?;
        // SAFETY: the module owns the variable and its initializer for 'ir.
        unsafe { Value::from_raw(LLVMGetInitializer(variable.as_value().as_raw())) }
    }

    /// The linkage of any global.
    fn linkage(self) -> Option<Linkage> {
        // SAFETY: it is a live global.
        self.is_global().then(|| unsafe { LLVMGetLinkage(self.as_value().as_raw()) }.into())
    }

    /// Whether a different definition may take this global's place, as for a `weak` one.
    fn is_interposable(self) -> bool {
        ffi::passlink_is_interposable(self.into())
    }

    /// The type of what a global holds, which for a function is its signature.
    fn content_type(self) -> Option<Type<'ir>> {
        // SAFETY: it is a live global, and its LLVM context owns the type for 'ir.
        self.is_global()
            .then(|| unsafe { Type::new(LLVMGlobalGetValueType(self.as_value().as_raw())) })
    }
}

impl<'ir, T: ValueExt<'ir>> ConstantExt<'ir> for T {}

fn integer(value: Value) -> Option<RawInteger> {
    let mut number = RawInteger::default();
    ffi::passlink_integer(value, &mut number).then_some(number)
}
