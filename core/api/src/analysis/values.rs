//! What LLVM knows about a value.

use crate::{
    PassContext, Type, Value, ValueExt,
    ffi::{self, Analyses},
    ir::constant::RawInteger,
    watch,
};
use inkwell::values::{FunctionValue, InstructionValue, IntValue, PointerValue};
use std::ops::RangeInclusive;

/// The bits of a value that are certain.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    /// Has a bit set where the value's is 0.
    pub zeros: u128,
    /// Has a bit set where the value's is 1.
    pub ones: u128,
}
crate::mirrors!(KnownBits, PasslinkKnownBits);

impl<'ir> PassContext<'ir> {
    /// The known bits of an integer of at most 128 bits or of a pointer, as they are when `at` runs.
    /// For a vector they are those that all its lanes share.
    pub fn known_bits(
        &self,
        value: impl Into<Value<'ir>>,
        at: InstructionValue<'ir>,
    ) -> Option<KnownBits> {
        let (value, mut known) = (value.into(), KnownBits::default());
        ffi::passlink_known_bits(self.analyses_at(value, at)?, value, at, &mut known)
            .then_some(known)
    }

    /// Bounds on an integer of at most 128 bits, read as signed, when `at` runs. They take in the
    /// branches that lead there and the turns of loops. Code that cannot run has none.
    pub fn signed_range(
        &self,
        value: impl Into<Value<'ir>>,
        at: InstructionValue<'ir>,
    ) -> Option<RangeInclusive<i128>> {
        self.bounds(value.into(), at).map(|[least, most]| least.with_sign..=most.with_sign)
    }

    /// The same, read as unsigned.
    pub fn unsigned_range(
        &self,
        value: impl Into<Value<'ir>>,
        at: InstructionValue<'ir>,
    ) -> Option<RangeInclusive<u128>> {
        self.bounds(value.into(), at).map(|[least, most]| least.without_sign..=most.without_sign)
    }

    /// A constant or an existing value that the instruction is known to equal. This folds constants,
    /// loads from constant variables and calls such as `sqrt`.
    pub fn simplified(&self, instruction: InstructionValue<'ir>) -> Option<Value<'ir>> {
        ffi::passlink_simplify(self.analyses_of(instruction)?, instruction).inspect(watch::computed)
    }

    /// Whether the instruction could run just before `at`, whichever way the program then goes, with no
    /// trap and no effect. Its operands must be ready there, and a load may then read another value.
    pub fn is_speculatable(
        &self,
        instruction: InstructionValue<'ir>,
        at: InstructionValue<'ir>,
    ) -> bool {
        self.analyses_at(instruction.into(), at)
            .is_some_and(|analyses| ffi::passlink_is_speculatable(analyses, instruction, at))
    }

    /// A pointer as a base and a number of bytes, through every `getelementptr` with constant indices.
    pub fn constant_offset(
        &self,
        pointer: impl Into<Value<'ir>>,
    ) -> Option<(PointerValue<'ir>, i64)> {
        let (pointer, mut offset) = (pointer.into(), 0);
        let is_pointer = matches!(pointer.type_of(), Type::Basic(it) if it.is_pointer_type());
        // SAFETY: the pass manager owns the module for as long as the context lives.
        let base = (is_pointer && self.owns(pointer)).then(|| unsafe {
            ffi::passlink_constant_offset(self.raw.module, pointer, &mut offset)
        })?;
        Some((base, offset))
    }

    /// The `i8` that each byte of the value is, as `memset` would take it.
    pub fn repeated_byte(&self, value: impl Into<Value<'ir>>) -> Option<IntValue<'ir>> {
        let value = value.into();
        self.own_type(value.type_of().basic()?).ok()?;
        // SAFETY: the pass manager owns the module for as long as the context lives.
        unsafe { ffi::passlink_repeated_byte(self.raw.module, value) }
    }

    fn bounds(&self, value: Value<'ir>, at: InstructionValue<'ir>) -> Option<[RawInteger; 2]> {
        let [mut least, mut most] = Default::default();
        ffi::passlink_range(self.analyses_at(value, at)?, value, at, &mut least, &mut most)
            .then_some([least, most])
    }

    /// `None` unless `at` could have the value as an operand.
    fn analyses_at(&self, value: Value<'ir>, at: InstructionValue<'ir>) -> Option<Analyses> {
        at.function().filter(|&it| self.is_visible(value, it)).map(|it| self.analyses(it))
    }

    pub(super) fn is_visible(&self, value: Value<'ir>, function: FunctionValue<'ir>) -> bool {
        self.owns(value) && value.function().is_none_or(|holder| holder == function)
    }
}
