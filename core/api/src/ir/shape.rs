//! Matching instruction patterns with Rust's own.

use crate::{ConstantExt, InstructionExt, Value, ValueExt};
use inkwell::{
    FloatPredicate, IntPredicate,
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionOpcode},
};

/// How a value is computed, for `match` and `if let`.
///
/// ```
/// # use passlink::prelude::*;
/// use InstructionOpcode::{Add, Shl};
///
/// /// The `x` of `(x << 1) + 1`, with the sum either way round.
/// fn odd<'ir>(sum: Value<'ir>) -> Option<Value<'ir>> {
///     sum.either_way(Add, |even, one| match (even.shape(), one.shape()) {
///         (Shape::Binary(Shl, x, by), Shape::Int(1)) if by.as_int() == Some(1) => Some(x),
///         _ => None,
///     })
/// }
/// # inventory::submit! { plugin!("my-shape", Pass::function("my-shape", |function, _| {
/// #     let found: Vec<_> = function.instructions().filter_map(|it| odd(it.into())).collect();
/// #     assert_eq!(format!("{found:?}"), "[i8 %x]");
/// #     Ok(Changed::Nothing)
/// # })) }
/// # fn main() { passlink_testing::run("my-shape", "define i8 @f(i8 %x) {
/// #   %even = shl i8 %x, 1
/// #   %odd = add i8 1, %even
/// #   %next = add i8 %odd, 1
/// #   ret i8 %next }").unwrap(); }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape<'ir> {
    /// A constant, as [`as_int`](ConstantExt::as_int) reads it.
    Int(i128),
    /// Arithmetic or logic on a left and a right operand.
    Binary(InstructionOpcode, Value<'ir>, Value<'ir>),
    /// A conversion of a value to another type.
    Cast(InstructionOpcode, Value<'ir>),
    /// An `icmp`.
    Compare(IntPredicate, Value<'ir>, Value<'ir>),
    /// An `fcmp`.
    FloatCompare(FloatPredicate, Value<'ir>, Value<'ir>),
    /// A condition, the value if it holds, and the value if not.
    Select(Value<'ir>, Value<'ir>, Value<'ir>),
    /// A load from a pointer.
    Load(Value<'ir>),
    /// A store of a value to a pointer.
    Store(Value<'ir>, Value<'ir>),
    /// A `getelementptr` on a pointer.
    Element(Value<'ir>),
    /// A direct call.
    Call(FunctionValue<'ir>),
    /// A `br` with no condition.
    Jump(BasicBlock<'ir>),
    /// A condition, where it goes if that holds, and where if not.
    Branch(Value<'ir>, BasicBlock<'ir>, BasicBlock<'ir>),
    /// A `switch` on a value, and its default. [`cases`](InstructionExt::cases) has the rest.
    Switch(Value<'ir>, BasicBlock<'ir>),
    /// A `ret`.
    Return(Option<Value<'ir>>),
    /// Anything else.
    Other,
}

/// Matches any value against a pattern.
pub trait ShapeExt<'ir>: ValueExt<'ir> {
    /// How it is computed. A constant expression has the shape of its instruction.
    fn shape(self) -> Shape<'ir> {
        self.as_int().map(Shape::Int).or_else(|| computed(self.into())).unwrap_or(Shape::Other)
    }

    /// If it has this binary opcode, tries `matches` on its operands, and then on them swapped.
    fn either_way<T>(
        self,
        opcode: InstructionOpcode,
        mut matches: impl FnMut(Value<'ir>, Value<'ir>) -> Option<T>,
    ) -> Option<T> {
        match self.shape() {
            Shape::Binary(found, a, b) if found == opcode => {
                matches(a, b).or_else(|| matches(b, a))
            }
            _ => None,
        }
    }
}

impl<'ir, T: ValueExt<'ir>> ShapeExt<'ir> for T {}

fn computed(value: Value<'_>) -> Option<Shape<'_>> {
    use InstructionOpcode::*;
    let (at, opcode) = (|index| value.operand(index), value.opcode()?);
    Some(match opcode {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | FAdd
        | FSub | FMul | FDiv | FRem => Shape::Binary(opcode, at(0)?, at(1)?),
        Trunc | ZExt | SExt | FPToUI | FPToSI | UIToFP | SIToFP | FPTrunc | FPExt | PtrToInt
        | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast => Shape::Cast(opcode, at(0)?),
        ICmp => Shape::Compare(value.instruction()?.get_icmp_predicate()?, at(0)?, at(1)?),
        FCmp => Shape::FloatCompare(value.instruction()?.get_fcmp_predicate()?, at(0)?, at(1)?),
        Select => Shape::Select(at(0)?, at(1)?, at(2)?),
        Load => Shape::Load(at(0)?),
        Store => Shape::Store(at(0)?, at(1)?),
        GetElementPtr => Shape::Element(at(0)?),
        Switch => Shape::Switch(at(0)?, at(1)?.to()?),
        Return => Shape::Return(at(0)),
        Br => match value.instruction()?.targets()[..] {
            [then, otherwise] => Shape::Branch(at(0)?, then, otherwise),
            ref only => Shape::Jump(only[0]),
        },
        _ => Shape::Call(value.instruction()?.callee()?),
    })
}
