//! Alias queries.

use crate::{PassContext, ValueExt, ffi};
use inkwell::values::{FunctionValue, InstructionValue, PointerValue};

const UNKNOWN_SIZE: u64 = u64::MAX;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RawLocation<'ir> {
    pointer: Option<PointerValue<'ir>>,
    size: u64,
    access: Option<InstructionValue<'ir>>,
}
crate::mirrors!(RawLocation<'static>, PasslinkLocation);

/// A range of memory. One from [`accessed`](crate::InstructionExt::accessed) knows the access's type and
/// `restrict` scopes too.
#[derive(Clone, Copy)]
pub struct Location<'ir>(RawLocation<'ir>);

impl<'ir> Location<'ir> {
    /// `size` bytes at `pointer`; with `None`, any part of the object that it points into.
    pub fn new(pointer: PointerValue<'ir>, size: Option<u64>) -> Self {
        let size = size.unwrap_or(UNKNOWN_SIZE);
        Self(RawLocation { pointer: Some(pointer), size, access: None })
    }

    pub(crate) fn accessed_by(instruction: InstructionValue<'ir>) -> Option<Self> {
        // Its size needs the module.
        instruction.function()?;
        let raw = ffi::passlink_accessed(instruction);
        raw.pointer.map(|_| Self(raw))
    }

    /// Where it starts.
    pub fn pointer(self) -> PointerValue<'ir> {
        self.0.pointer.expect("both constructors check it")
    }

    /// Its size in bytes, if that is a constant.
    pub fn size(self) -> Option<u64> {
        Some(self.0.size).filter(|&size| size != UNKNOWN_SIZE)
    }
}

/// How two locations lie to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    /// They never overlap.
    No,
    /// LLVM cannot tell.
    May,
    /// They overlap.
    Partial,
    /// They start at the same address.
    Must,
}

/// Bits of `llvm::ModRefInfo`.
const REF: u8 = 1;
const MOD: u8 = 2;

impl<'ir> PassContext<'ir> {
    /// Compares two locations within one call of `function`, with the pipeline's alias analyses.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     let accesses: Vec<_> = function.instructions().filter_map(|it| it.accessed()).collect();
    ///     assert_eq!(cx.alias(function, accesses[0], accesses[1]), Alias::No);
    ///     Ok(Changed::Nothing)
    /// }
    /// # inventory::submit! { plugin!("my-memory", Pass::function("my-memory", run)) }
    /// # fn main() { passlink_testing::run("my-memory", "define void @f(ptr noalias %p, ptr %q) {
    /// #   store i8 0, ptr %p
    /// #   store i8 1, ptr %q
    /// #   ret void }").unwrap(); }
    /// ```
    pub fn alias(&self, function: FunctionValue<'ir>, a: Location<'ir>, b: Location<'ir>) -> Alias {
        if !self.owns(a.pointer()) || !self.owns(b.pointer()) {
            return Alias::May;
        }
        let kind = ffi::passlink_alias(self.analyses(function), function, &a.0, &b.0);
        [Alias::No, Alias::May, Alias::Partial, Alias::Must][usize::from(kind)]
    }

    /// Whether the instruction, which may be a call, may read the location.
    pub fn may_read(&self, instruction: InstructionValue<'ir>, location: Location<'ir>) -> bool {
        self.mod_ref(instruction, location) & REF != 0
    }

    /// Whether the instruction, which may be a call, may write the location.
    pub fn may_write(&self, instruction: InstructionValue<'ir>, location: Location<'ir>) -> bool {
        self.mod_ref(instruction, location) & MOD != 0
    }

    fn mod_ref(&self, instruction: InstructionValue<'ir>, location: Location<'ir>) -> u8 {
        if !self.owns(location.pointer()) {
            return REF | MOD;
        }
        instruction.function().map_or(0, |function| {
            ffi::passlink_mod_ref(self.analyses(function), instruction, &location.0)
        })
    }
}
