//! What inkwell's builder offers only to `unsafe` code, which pass crates forbid.

use crate::ffi;
use anyhow::{Context, Result, ensure};
use inkwell::{
    builder::{Builder, BuilderError},
    types::BasicType,
    values::{IntValue, PointerValue},
};

/// What inkwell's [`Builder`] lacks.
pub trait BuilderExt<'ir> {
    /// The address `bytes` past `pointer`: a `getelementptr i8`, which is valid for any operands.
    fn build_offset(
        &self,
        pointer: PointerValue<'ir>,
        bytes: IntValue<'ir>,
    ) -> Result<PointerValue<'ir>, BuilderError>;

    /// A `getelementptr` with no flags. The first index counts whole `element`s, and each further
    /// one goes into it. The index of a structure's field is a constant `i32`.
    fn build_element(
        &self,
        element: impl BasicType<'ir>,
        pointer: PointerValue<'ir>,
        indices: &[IntValue<'ir>],
    ) -> Result<PointerValue<'ir>>;
}

impl<'ir> BuilderExt<'ir> for Builder<'ir> {
    fn build_offset(
        &self,
        pointer: PointerValue<'ir>,
        bytes: IntValue<'ir>,
    ) -> Result<PointerValue<'ir>, BuilderError> {
        let byte = bytes.get_type().get_context().i8_type();
        // SAFETY: a single index steps over whole elements, so it cannot leave an aggregate type.
        unsafe { self.build_gep(byte, pointer, &[bytes], "") }
    }

    fn build_element(
        &self,
        element: impl BasicType<'ir>,
        pointer: PointerValue<'ir>,
        indices: &[IntValue<'ir>],
    ) -> Result<PointerValue<'ir>> {
        ensure!(self.get_insert_block().is_some(), "the builder has no position");
        let (builder, raw) = (self.as_mut_ptr(), element.as_type_ref());
        // SAFETY: the builder and the type are live, and the indices are borrowed for the call.
        unsafe { ffi::passlink_build_gep(builder, raw, pointer, indices.as_ptr(), indices.len()) }
            .with_context(|| format!("these indices do not fit {}", element.as_basic_type_enum()))
    }
}
