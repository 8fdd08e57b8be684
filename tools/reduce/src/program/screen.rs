//! Makes a program show whether its result depends on something undefined.
//!
//! Reducing a program readily gives it undefined behavior, and then any pass may change its
//! result. So undefined values are replaced by a pattern, and two patterns must give one result.

use crate::{
    edits::{free_operands, raw},
    module::{Cx, Function, Instruction, Module},
};
use llvm_sys::core::LLVMGetInstructionCallConv;
use passlink::{
    inkwell::{
        IntPredicate::{NE, UGE},
        builder::Builder,
        context::ContextRef,
        types::{BasicType, BasicTypeEnum},
        values::BasicValueEnum,
    },
    internal::Editor,
    prelude::{InstructionOpcode::*, *},
};
use std::{
    collections::HashSet,
    hint, process,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const PATTERNS: [u64; 2] = [0, 0xa5a5_a5a5_a5a5_a5a5];
/// Functions that return new memory of the size that their first argument gives.
const ALLOCATORS: [&str; 3] = ["malloc", "_Znwm", "_Znam"];

static PATTERN: AtomicU64 = AtomicU64::new(0);
static STEPS: AtomicU64 = AtomicU64::new(0);
static MOST_STEPS: AtomicU64 = AtomicU64::new(0);

/// Starts the program in one of two variants, which differ in their pattern and their addresses.
pub fn vary<T>(variant: usize, most_steps: u64, start: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn further_down<T>(start: impl FnOnce() -> T) -> T {
        let padding = hint::black_box([0xa5_u8; 4400]);
        let heap: Vec<_> = (1..=64).map(|size| vec![0xa5_u8; size * 8]).collect();
        let result = start();
        hint::black_box((&padding, heap));
        result
    }
    PATTERN.store(PATTERNS[variant], Relaxed);
    MOST_STEPS.store(most_steps, Relaxed);
    if variant == 0 { start() } else { further_down(start) }
}

/// How many turns of loops the program has made.
pub fn steps() -> u64 {
    STEPS.load(Relaxed)
}

extern "C" fn step() {
    if STEPS.fetch_add(1, Relaxed) > MOST_STEPS.load(Relaxed) {
        stop();
    }
}

extern "C" fn stop() {
    process::abort();
}

pub fn instrument(module: Module) -> Result<()> {
    let mut outcome = Ok(());
    let edit = |cx: &Cx| {
        let screen = Screen { cx, context: module.get_context() };
        outcome = module.definitions().try_for_each(|function| screen.function(function));
    };
    // SAFETY: no handle outlives the edit.
    unsafe { Editor::new(module.0).edit(edit) }.and(outcome)
}

struct Screen<'a> {
    cx: &'a Cx,
    context: ContextRef<'static>,
}

impl Screen<'_> {
    fn function(&self, function: Function) -> Result<()> {
        let body: Vec<_> = function.instructions().collect();
        for (call, callee) in body.iter().filter_map(|&it| Some((it, it.direct_callee()?))) {
            let agrees = callee.get_call_conventions() == raw!(LLVMGetInstructionCallConv(call));
            ensure!(agrees, "it calls a function with the wrong calling convention");
        }
        let Some(entry) = function.entry() else { return Ok(()) };
        self.count_steps(function)?;
        body.iter().try_for_each(|&instruction| self.define_operands(instruction, entry))?;
        body.iter().try_for_each(|&instruction| self.define_result(instruction))
    }

    /// Every loop has an edge that goes backwards. Counting those stops an endless one at the same
    /// point on any machine.
    fn count_steps(&self, function: Function) -> Result<()> {
        let mut earlier = HashSet::new();
        for block in function.get_basic_block_iter() {
            earlier.insert(block);
            if block.successors().iter().any(|next| earlier.contains(next)) {
                self.call(block.end(), step)?;
            }
        }
        Ok(())
    }

    /// A pointer into this process, for code that will run in it.
    fn address(&self, address: usize) -> PointerValue<'static> {
        let number = self.context.i64_type().const_int(address as u64, false);
        number.const_to_pointer(self.context.ptr_type(Default::default()))
    }

    fn call(&self, at: Option<Position<'static>>, function: extern "C" fn()) -> Result<()> {
        let (signature, callee) =
            (self.context.void_type().fn_type(&[], false), self.address(function as usize));
        let call = |b: &Builder<'static>| {
            Ok(b.build_indirect_call(signature, callee, &[], "").map(drop)?)
        };
        at.map_or(Ok(()), |at| self.cx.insert(at, call))
    }

    fn pattern(
        &self,
        b: &Builder<'static>,
        of: BasicTypeEnum<'static>,
    ) -> Result<BasicValueEnum<'static>> {
        let bits = b
            .build_load(self.context.i64_type(), self.address(PATTERN.as_ptr().addr()), "")?
            .into_int_value();
        Ok(match of {
            BasicTypeEnum::IntType(of) => b.build_int_cast_sign_flag(bits, of, true, "")?.into(),
            BasicTypeEnum::PointerType(of) => b.build_int_to_ptr(bits, of, "")?.into(),
            _ => b.build_cast(UIToFP, bits, of, "")?,
        })
    }

    fn define_operands(&self, instruction: Instruction, entry: Position<'static>) -> Result<()> {
        let is_scalar =
            |of: &BasicTypeEnum| of.is_int_type() || of.is_pointer_type() || of.is_float_type();
        for (index, operand) in free_operands(instruction) {
            if matches!(operand.kind(), Kind::Undef | Kind::Poison)
                && let Some(of) = operand.type_of().basic().filter(is_scalar)
            {
                let pattern = self.cx.insert(entry, |b| self.pattern(b, of))?;
                self.cx.set_operand(instruction, index, pattern)?;
            }
        }
        Ok(())
    }

    fn define_result(&self, instruction: Instruction) -> Result<()> {
        let allocates =
            || instruction.direct_callee().is_some_and(|it| ALLOCATORS.contains(&&*it.name()));
        match instruction.shape() {
            Shape::Binary(opcode @ (Add | Sub | Mul | Shl | LShr | AShr), left, right) => {
                left.to().zip(right.to()).map_or(Ok(()), |(left, right)| {
                    self.define_poison(instruction, opcode, left, right)
                })
            }
            _ => match instruction.get_opcode() {
                Unreachable => self.call(instruction.before(), stop),
                Alloca => self.fill(
                    instruction,
                    instruction.element_type().and_then(Type::basic).and_then(|it| it.size_of()),
                ),
                Call if allocates() && instruction.arguments().len() == 1 => {
                    self.fill(instruction, Some(self.context.i64_type().const_int(1, false)))
                }
                _ => Ok(()),
            },
        }
    }

    /// The allocation's first operand counts elements of `size` bytes.
    fn fill(&self, allocation: Instruction, size: Option<IntValue<'static>>) -> Result<()> {
        let count = allocation.operand(0).and_then(ValueExt::to::<IntValue>);
        let (Some(size), Some(count), Some(start), Some(at)) =
            (size, count, allocation.to(), allocation.after())
        else {
            return Ok(());
        };
        self.cx.insert(at, |b| {
            let count = b.build_int_cast_sign_flag(count, size.get_type(), false, "")?;
            let byte = self.pattern(b, self.context.i8_type().into())?.into_int_value();
            Ok(b.build_memset(start, 1, byte, b.build_int_mul(count, size, "")?).map(drop)?)
        })
    }

    /// Arithmetic that overflows against its flags, or shifts too far, gives the pattern.
    fn define_poison(
        &self,
        instruction: Instruction,
        opcode: InstructionOpcode,
        left: IntValue<'static>,
        right: IntValue<'static>,
    ) -> Result<()> {
        let (of, at) = (left.get_type(), instruction.before().context("no place")?);
        let wide = self
            .context
            .custom_width_int_type((of.get_bit_width() * 2).try_into()?)
            .map_err(anyhow::Error::msg)?;
        let promises = [
            (true, instruction.get_no_signed_wrap_flag()),
            (false, instruction.get_no_unsigned_wrap_flag()),
        ];
        let defined = self.cx.insert(at, |b| {
            let compute = |left, right| b.build_binop(opcode, left, right, "");
            let mut faults = Vec::new();
            if matches!(opcode, Shl | LShr | AShr) {
                faults.push(b.build_int_compare(
                    UGE,
                    right,
                    of.const_int(of.get_bit_width().into(), false),
                    "",
                )?);
            }
            for (signed, _) in promises.into_iter().filter(|(_, is_made)| *is_made == Ok(true)) {
                let resize = |value, to| b.build_int_cast_sign_flag(value, to, signed, "");
                let exact = compute(resize(left, wide)?, resize(right, wide)?)?.into_int_value();
                faults.push(b.build_int_compare(
                    NE,
                    exact,
                    resize(resize(exact, of)?, wide)?,
                    "",
                )?);
            }
            faults.retain(|fault| !fault.is_zero());
            let Some(first) = faults.pop() else { return Ok(None) };
            let fault =
                faults.into_iter().try_fold(first, |all, next| b.build_or(all, next, ""))?;
            Ok(Some(b.build_select(
                fault,
                self.pattern(b, of.into())?,
                compute(left, right)?,
                "",
            )?))
        })?;
        defined.map_or(Ok(()), |defined| self.cx.replace(instruction, defined))
    }
}
