//! What inkwell's builder offers only to `unsafe` code, which pass crates forbid.

use inkwell::{
    builder::{Builder, BuilderError},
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
}
