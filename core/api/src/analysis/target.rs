//! What the target's machine and C library are like.

use crate::{PassContext, bytes::Bytes, ffi};
use inkwell::{
    types::{AsTypeRef, BasicType, StructType},
    values::{FunctionValue, InstructionValue},
};
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMOffsetOfElement};

/// What [`PassContext::cost`] measures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// The time that it takes among independent instructions.
    Throughput,
    /// The time until its result is ready.
    Latency,
    /// The size of its machine code.
    Size,
}

impl<'ir> PassContext<'ir> {
    /// LLVM's estimate for the target, in which an `add` costs 1 and much costs nothing. There is none
    /// for what the target cannot do.
    pub fn cost(&self, instruction: InstructionValue<'ir>, kind: Cost) -> Option<i64> {
        let mut cost = 0;
        ffi::passlink_cost(self.analyses_of(instruction)?, instruction, kind, &mut cost)
            .then_some(cost)
    }

    /// The name of the library function, such as `malloc`, that a call is known to mean. There is none
    /// under `-fno-builtin`, or for a function of that name with another signature.
    pub fn library_function(&self, call: InstructionValue<'ir>) -> Option<&'static str> {
        let name = ffi::passlink_library_function(self.analyses_of(call)?, call).get();
        str::from_utf8(name).ok().filter(|name| !name.is_empty())
    }

    /// Whether new code in `function` may call this library function.
    pub fn has_library_function(&self, function: FunctionValue<'ir>, name: &str) -> bool {
        ffi::passlink_has_library_function(self.analyses(function), function, Bytes::new(name))
    }

    /// The bytes from one element of an array of this type to the next. An opaque structure and a
    /// scalable vector have no such number.
    pub fn size_of(&self, content: impl BasicType<'ir>) -> Option<u64> {
        self.layout(content).map(|(size, _)| size)
    }

    /// The alignment that the target's ABI gives this type, in bytes.
    pub fn align_of(&self, content: impl BasicType<'ir>) -> Option<u64> {
        self.layout(content).map(|(_, alignment)| alignment)
    }

    /// Where a structure's field starts, in bytes.
    pub fn offset_of(&self, structure: StructType<'ir>, field: u32) -> Option<u64> {
        self.layout(structure).filter(|_| field < structure.count_fields())?;
        // SAFETY: the pass manager owns the module, and the structure has a layout with this field.
        Some(unsafe {
            LLVMOffsetOfElement(
                LLVMGetModuleDataLayout(self.raw.module),
                structure.as_type_ref(),
                field,
            )
        })
    }

    fn layout(&self, content: impl BasicType<'ir>) -> Option<(u64, u64)> {
        let (raw, mut size, mut alignment) = (self.own_type(content).ok()?, 0, 0);
        // SAFETY: the pass manager owns the module, and the type is of its LLVM context.
        unsafe { ffi::passlink_type_layout(self.raw.module, raw, &mut size, &mut alignment) }
            .then_some((size, alignment))
    }
}
