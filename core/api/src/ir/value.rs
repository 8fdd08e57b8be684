//! Any value, and the questions that all values answer.

use crate::{Operand, Source, Type, bytes::Buffer, ffi, watch};
use inkwell::{
    basic_block::BasicBlock,
    values::{
        ArrayValue, AsValueRef, BasicValueEnum, CallSiteValue, FloatValue, FunctionValue,
        GlobalValue, InstructionOpcode, InstructionValue, IntValue, MetadataValue, PhiValue,
        PointerValue, ScalableVectorValue, StructValue, VectorValue,
    },
};
use llvm_sys::{
    LLVMValue,
    core::{LLVMGetConstOpcode, LLVMIsConstant, LLVMTypeOf},
    prelude::LLVMValueRef,
};
use std::{fmt, marker::PhantomData, ptr::NonNull};

/// Any of LLVM's values. Each of inkwell's handles becomes one with `into`, and
/// [`to`](ValueExt::to) is the way back.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'ir>(NonNull<LLVMValue>, PhantomData<&'ir ()>);

/// What a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// An instruction, or its result.
    Instruction,
    /// A function's parameter.
    Parameter,
    /// A basic block.
    Block,
    /// A function.
    Function,
    /// A global variable.
    Variable,
    /// An alias of another global.
    Alias,
    /// A function that a resolver picks when the program is loaded.
    Ifunc,
    /// A constant integer.
    Integer,
    /// A constant floating-point number.
    Float,
    /// The null pointer.
    Null,
    /// `poison`.
    Poison,
    /// `undef`.
    Undef,
    /// A constant expression, such as an address within a variable.
    Expression,
    /// The address of a block.
    BlockAddress,
    /// The callee of a call of inline assembly.
    Assembly,
    /// Metadata.
    Metadata,
    /// A constant array, structure or vector, `zeroinitializer` included.
    Aggregate,
    /// Any other constant, such as the token `none`.
    OtherConstant,
}

/// One place where a value is an operand.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use<'ir> {
    /// An instruction, a constant, or a global that the value initializes.
    pub user: Value<'ir>,
    /// Which of its operands it is.
    pub index: u32,
}
crate::mirrors!(Use<'static>, PasslinkUse);

impl<'ir> Value<'ir> {
    /// # Safety
    /// `raw` is null, or a value that lives for `'ir`.
    pub unsafe fn from_raw(raw: LLVMValueRef) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    /// The pointer that llvm-sys and C++ take.
    pub fn as_raw(self) -> LLVMValueRef {
        self.0.as_ptr()
    }
}

/// As IR text has it. A global and a block go by their names.
impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Buffer::text(|text| ffi::passlink_print(*self, text)))
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A handle that [`to`](ValueExt::to) can give.
pub trait Handle<'ir>: Copy + Into<Value<'ir>> {
    /// `None` if the value is something else.
    fn from_value(value: Value<'ir>) -> Option<Self>;
}

impl<'ir> Handle<'ir> for Value<'ir> {
    fn from_value(value: Self) -> Option<Self> {
        Some(value)
    }
}

macro_rules! handles {
    ($($handle:ident: $raw:expr, $narrow:expr;)*) => {$(
        impl<'ir> From<$handle<'ir>> for Value<'ir> {
            #[inline]
            fn from(handle: $handle<'ir>) -> Self {
                let raw: fn(&$handle<'ir>) -> LLVMValueRef = $raw;
                Self(NonNull::new(raw(&handle)).expect("a handle is never null"), PhantomData)
            }
        }

        impl<'ir> Handle<'ir> for $handle<'ir> {
            #[inline]
            fn from_value(value: Value<'ir>) -> Option<Self> {
                let narrow: fn(Value<'ir>) -> Option<Self> = $narrow;
                narrow(value)
            }
        }
    )*};
    ($($basic:ident),*) => {
        handles! { $($basic: AsValueRef::as_value_ref, |it| it.value()?.try_into().ok();)* }
    };
}

handles!(
    ArrayValue,
    FloatValue,
    IntValue,
    PointerValue,
    ScalableVectorValue,
    StructValue,
    VectorValue
);
handles! {
    BasicValueEnum: AsValueRef::as_value_ref, |it| Operand::from(it).value();
    PhiValue: AsValueRef::as_value_ref, |it| it.instruction()?.try_into().ok();
    CallSiteValue: AsValueRef::as_value_ref, |it| it.instruction()?.try_into().ok();
    // SAFETY: the value is live, and has this class.
    InstructionValue: AsValueRef::as_value_ref, |it| (it.kind() == Kind::Instruction).then(|| unsafe { Self::new(it.as_raw()) });
    // SAFETY: as above.
    FunctionValue: AsValueRef::as_value_ref, |it| (it.kind() == Kind::Function).then(|| unsafe { Self::new(it.as_raw()) })?;
    // SAFETY: as above. Only a variable can take all of this handle's methods.
    GlobalValue: AsValueRef::as_value_ref, |it| (it.kind() == Kind::Variable).then(|| unsafe { Self::new(it.as_raw()) });
    // SAFETY: as above.
    MetadataValue: AsValueRef::as_value_ref, |it| (it.kind() == Kind::Metadata).then(|| unsafe { Self::new(it.as_raw()) });
    // SAFETY: as above.
    BasicBlock: |it| it.as_mut_ptr().cast(), |it| (it.kind() == Kind::Block).then(|| unsafe { Self::new(it.as_raw().cast()) })?;
}

/// What every value can be asked, whichever handle it has.
///
/// ```
/// # use passlink::prelude::*;
/// fn run(function: FunctionValue, _: &PassContext) -> Result<Changed> {
///     let parameter = function.parameters().next().context("no parameter")?;
///     assert_eq!((parameter.kind(), parameter.name().as_str()), (Kind::Parameter, "x"));
///     let [sum] = parameter.users()[..] else { bail!("not one user") };
///     assert_eq!(sum.operand(1).and_then(|it| it.as_int()), Some(-3));
///     Ok(Changed::Nothing)
/// }
/// # inventory::submit! { plugin!("my-value", Pass::function("my-value", run)) }
/// # fn main() { passlink_testing::run("my-value", "define i8 @f(i8 %x) {
/// #   %y = add i8 %x, -3
/// #   ret i8 %y }").unwrap(); }
/// ```
pub trait ValueExt<'ir>: Copy + Into<Value<'ir>> {
    /// The same value, with the handle that fits all.
    fn as_value(self) -> Value<'ir> {
        self.into()
    }

    /// The same value with another handle, if it is of that kind: `value.to::<IntValue>()`.
    fn to<T: Handle<'ir>>(self) -> Option<T> {
        T::from_value(self.into())
    }

    /// The value, if it has a type that inkwell can name.
    fn value(self) -> Option<BasicValueEnum<'ir>> {
        self.to()
    }

    /// The instruction whose result this is.
    fn instruction(self) -> Option<InstructionValue<'ir>> {
        self.to()
    }

    /// What it is.
    #[inline]
    fn kind(self) -> Kind {
        use Kind::*;
        const BY_CLASS: [Kind; 20] = [
            Instruction,
            Parameter,
            Block,
            Function,
            Variable,
            Alias,
            Ifunc,
            Integer,
            Float,
            Null,
            Poison,
            Undef,
            Expression,
            BlockAddress,
            Assembly,
            Metadata,
            Aggregate,
            Aggregate,
            Aggregate,
            OtherConstant,
        ];
        BY_CLASS[usize::from(ffi::passlink_kind(self.into()))]
    }

    /// Whether it is a function, a variable, an alias or an ifunc.
    fn is_global(self) -> bool {
        matches!(self.kind(), Kind::Function | Kind::Variable | Kind::Alias | Kind::Ifunc)
    }

    /// Whether it is known before the program runs, as the address of a global is too.
    fn is_constant_value(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsConstant(self.as_value().as_raw()) != 0 }
    }

    /// Its type. That of a global is a pointer.
    fn type_of(self) -> Type<'ir> {
        // SAFETY: the value is live, and its LLVM context owns the type for 'ir.
        unsafe { Type::new(LLVMTypeOf(self.as_value().as_raw())) }
    }

    /// Whether the two have exactly the same type.
    fn has_type_of(self, other: impl Into<Value<'ir>>) -> bool {
        // SAFETY: both values are live.
        unsafe { LLVMTypeOf(self.as_value().as_raw()) == LLVMTypeOf(other.into().as_raw()) }
    }

    /// Its name in the IR, with U+FFFD for bytes that are not UTF-8. It is empty if the value only
    /// has a number, and clang keeps only the names of globals by default.
    fn name(self) -> String {
        String::from_utf8_lossy(&self.name_bytes()).into_owned()
    }

    /// Its name in the IR, exactly.
    fn name_bytes(self) -> Vec<u8> {
        // SAFETY: the value owns its name, and nothing runs before the copy is made.
        unsafe { ffi::passlink_name(self.into()) }.get().to_vec()
    }

    /// Gives it a name, with a number behind it if the name is taken. A constant and an
    /// instruction with no result take none.
    fn rename(self, name: &str) {
        if self.type_of() != Type::Void {
            let (raw, name, size) = (self.as_value().as_raw(), name.as_ptr().cast(), name.len());
            // SAFETY: the value is live, and LLVM copies the name.
            unsafe { llvm_sys::core::LLVMSetValueName2(raw, name, size) }
        }
    }

    /// The function that holds an instruction, a block or a parameter; `None` once that is erased.
    #[inline]
    fn function(self) -> Option<FunctionValue<'ir>> {
        ffi::passlink_function_of(self.into())
    }

    /// Whether the running pass has erased it. Its handle does no harm, but no edit takes it.
    fn is_erased(self) -> bool {
        ffi::passlink_is_erased(self.into())
    }

    /// The opcode of an instruction or a constant expression.
    fn opcode(self) -> Option<InstructionOpcode> {
        // SAFETY: the value is live, and has this class.
        let of_expression = || unsafe { LLVMGetConstOpcode(self.as_value().as_raw()) }.into();
        let of_instruction = self.instruction().map(InstructionValue::get_opcode);
        of_instruction.or_else(|| (self.kind() == Kind::Expression).then(of_expression))
    }

    /// One operand of an instruction, a constant expression or an alias. Metadata that wraps a local
    /// value comes as the empty node.
    #[inline]
    fn operand(self, index: u32) -> Option<Value<'ir>> {
        ffi::passlink_operand(self.into(), index)
    }

    /// The operands that it has now, in LLVM's order.
    fn operands(self) -> impl ExactSizeIterator<Item = Operand<'ir>> {
        let all = (0..ffi::passlink_operand_count(self.into())).filter_map(|it| self.operand(it));
        all.map(Operand::from).collect::<Vec<_>>().into_iter()
    }

    /// The instructions that have it as an operand, each once. LLVM keeps no such list for a number,
    /// null or another constant that holds no address.
    fn users(self) -> Vec<InstructionValue<'ir>> {
        watch::will_read(self.function());
        ffi::list(|all| ffi::passlink_users(self.into(), all))
    }

    /// Each place where it is an operand, in constants and initializers too.
    fn uses(self) -> Vec<Use<'ir>> {
        watch::will_read(self.function());
        ffi::list(|all| ffi::passlink_uses(self.into(), all))
    }

    /// Whether it has any of those.
    fn is_used(self) -> bool {
        watch::will_read(self.function());
        ffi::passlink_is_used(self.into())
    }

    /// What a pointer is computed from by offsets and casts, such as an alloca or a variable.
    fn underlying_object(self) -> Value<'ir> {
        ffi::passlink_underlying_object(self.into())
    }

    /// Where an instruction, a function or a variable comes from. It needs debug info.
    fn source(self) -> Option<Source> {
        Source::of(self.into())
    }
}

impl<'ir, T: Copy + Into<Value<'ir>>> ValueExt<'ir> for T {}
