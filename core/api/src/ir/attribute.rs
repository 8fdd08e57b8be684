//! The attributes of functions and calls, by their names in IR text.

use crate::{
    Value,
    bytes::{Buffer, Bytes},
    ffi,
};
use anyhow::{Result, ensure};
use inkwell::{
    attributes::AttributeLoc,
    values::{CallSiteValue, FunctionValue, InstructionValue},
};

/// The attributes at one place of a function or a call. An instruction that is no call has none.
#[derive(Clone, Copy)]
pub struct Attributes<'ir> {
    owner: Value<'ir>,
    place: u32,
}

impl Attributes<'_> {
    /// Their names.
    pub fn names(self) -> Vec<String> {
        let all = Buffer::text(|all| ffi::passlink_attribute_names(self.owner, self.place, all));
        all.split_terminator('\0').map(String::from).collect()
    }

    /// The value of one: `x86-64` for `target-cpu`, `8` for `align`, and empty for `noinline`.
    pub fn get(self, name: &str) -> Option<String> {
        let name = Bytes::new(name);
        let value =
            Buffer::optional(|it| ffi::passlink_attribute(self.owner, self.place, name, it));
        Some(String::from_utf8_lossy(&value?).into_owned())
    }

    /// Adds one of LLVM's that has no value, such as `cold`, or any other name with any value.
    pub fn set(self, name: &str, value: &str) -> Result<()> {
        ensure!(
            ffi::passlink_set_attribute(
                self.owner,
                self.place,
                Bytes::new(name),
                Bytes::new(value)
            ),
            "LLVM's attribute {name} cannot be set to the text '{value}'"
        );
        Ok(())
    }

    /// Takes one away, if it is there.
    pub fn remove(self, name: &str) {
        ffi::passlink_remove_attribute(self.owner, self.place, Bytes::new(name));
    }
}

/// The attributes of a function or a call.
pub trait AttributeExt<'ir>: Copy + Into<Value<'ir>> {
    /// Those of the whole, of its result or of one parameter.
    fn attributes_at(self, place: AttributeLoc) -> Attributes<'ir> {
        let place = match place {
            AttributeLoc::Return => llvm_sys::LLVMAttributeReturnIndex,
            AttributeLoc::Param(index) => index.min(u16::MAX.into()) + 1,
            AttributeLoc::Function => llvm_sys::LLVMAttributeFunctionIndex,
        };
        Attributes { owner: self.into(), place }
    }

    /// Whether the whole has this attribute. A call does not count those of its callee.
    fn has_attribute(self, name: &str) -> bool {
        self.attributes_at(AttributeLoc::Function).get(name).is_some()
    }

    /// Gives the whole an attribute with no value.
    fn set_attribute(self, name: &str) -> Result<()> {
        self.attributes_at(AttributeLoc::Function).set(name, "")
    }
}

impl<'ir> AttributeExt<'ir> for FunctionValue<'ir> {}
impl<'ir> AttributeExt<'ir> for InstructionValue<'ir> {}
impl<'ir> AttributeExt<'ir> for CallSiteValue<'ir> {}
