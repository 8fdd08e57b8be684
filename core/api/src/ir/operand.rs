//! A value, sorted by what inkwell can make of it.

use crate::{Type, Value, ValueExt};
use inkwell::{
    basic_block::BasicBlock,
    values::{BasicValueEnum, InstructionValue},
};

/// An operand of an instruction, or a parameter of a function. It answers all that a [`Value`] does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand<'ir> {
    /// A number, pointer, vector or aggregate.
    Value(BasicValueEnum<'ir>),
    /// Where a terminator goes.
    Block(BasicBlock<'ir>),
    /// A token, or a value of a target's own type, that an instruction made.
    OpaqueResult(InstructionValue<'ir>),
    /// Metadata, or a constant or parameter of such a type.
    Opaque(Value<'ir>),
}

impl<'ir> From<Value<'ir>> for Operand<'ir> {
    fn from(value: Value<'ir>) -> Self {
        if let Type::Basic(_) = value.type_of() {
            // SAFETY: the value is live, and inkwell can name its type.
            return Self::Value(unsafe { BasicValueEnum::new(value.as_raw()) });
        }
        let other = || value.to().map_or(Self::Opaque(value), Self::OpaqueResult);
        value.to().map_or_else(other, Self::Block)
    }
}

impl<'ir> From<Operand<'ir>> for Value<'ir> {
    fn from(operand: Operand<'ir>) -> Self {
        match operand {
            Operand::Value(value) => value.into(),
            Operand::Block(block) => block.into(),
            Operand::OpaqueResult(instruction) => instruction.into(),
            Operand::Opaque(value) => value,
        }
    }
}

impl<'ir> Operand<'ir> {
    /// The value, if inkwell can name it.
    pub fn value(self) -> Option<BasicValueEnum<'ir>> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    /// Its type.
    pub fn get_type(self) -> Type<'ir> {
        self.type_of()
    }
}
