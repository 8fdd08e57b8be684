//! Makes a program show whether its result depends on something undefined.
//!
//! Reducing a program readily gives it undefined behavior, and then any pass may change its
//! result. So undefined values are replaced by a pattern, and two patterns must give one result.

use crate::ir::{Builder, Module, Opcode::*, Type, TypeKind, Value};
use anyhow::{Result, ensure};
use llvm_sys::LLVMIntPredicate::{LLVMIntNE, LLVMIntUGE};
use std::{
    collections::HashSet,
    hint, process,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

const PATTERNS: [u64; 2] = [0, 0xa5a5_a5a5_a5a5_a5a5];
/// Functions that return new memory of the size that their first argument gives.
const ALLOCATORS: [&[u8]; 3] = [b"malloc", b"_Znwm", b"_Znam"];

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
    for function in module.definitions().collect::<Vec<_>>() {
        let body: Vec<_> = function.body().collect();
        for &instruction in &body {
            let callee = instruction.direct_callee();
            let agrees = callee.is_none_or(|it| it.convention() == instruction.call_convention());
            ensure!(agrees, "it calls a function with the wrong calling convention");
        }
        count_steps(function);
        let screen = Screen { module, start: function.body().next().expect("a body") };
        body.iter().for_each(|&instruction| screen.define_operands(instruction));
        body.iter().for_each(|&instruction| screen.define_result(instruction));
    }
    Ok(())
}

/// Every loop has an edge that goes backwards. Counting those stops an endless one at the same
/// point on any machine.
fn count_steps(function: Value) {
    let mut earlier = HashSet::new();
    for block in function.blocks() {
        earlier.insert(block);
        if block.successors().iter().any(|next| earlier.contains(next)) {
            Builder::before(block.terminator()).call(step);
        }
    }
}

struct Screen {
    module: Module,
    /// The function's first instruction.
    start: Value,
}

impl Screen {
    fn pattern(&self, builder: &Builder, of: Type) -> Option<Value> {
        let bits =
            || builder.load(self.module.integer_type(64), builder.address(PATTERN.as_ptr().addr()));
        match of.kind() {
            TypeKind::LLVMIntegerTypeKind => Some(builder.resize(bits(), of, true)),
            TypeKind::LLVMPointerTypeKind => Some(builder.cast(LLVMIntToPtr, bits(), of)),
            _ => of.is_real().then(|| builder.cast(LLVMUIToFP, bits(), of)),
        }
    }

    fn define_operands(&self, instruction: Value) {
        for index in instruction.free_operands() {
            let operand = instruction.operand(index);
            if operand.is_undefined()
                && let Some(pattern) = self.pattern(&Builder::before(self.start), operand.type_of())
            {
                instruction.replace_operand(index, pattern);
            }
        }
    }

    fn define_result(&self, instruction: Value) {
        let allocates =
            || instruction.direct_callee().is_some_and(|it| ALLOCATORS.contains(&&*it.name()));
        match instruction.opcode() {
            LLVMUnreachable => Builder::before(instruction).call(stop),
            LLVMAlloca => self.fill(instruction, instruction.allocated_type().size()),
            LLVMCall if allocates() && instruction.argument_count() == 1 => {
                self.fill(instruction, self.module.integer_type(64).constant(1));
            }
            LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr
                if instruction.type_of().is_integer() =>
            {
                self.define_poison(instruction);
            }
            _ => {}
        }
    }

    /// The allocation's first operand counts elements of `size` bytes.
    fn fill(&self, allocation: Value, size: Value) {
        let builder = Builder::before(allocation.next_instruction().expect("a terminator"));
        let count = builder.resize(allocation.operand(0), size.type_of(), false);
        let byte = self.pattern(&builder, self.module.integer_type(8)).expect("an integer");
        builder.fill(allocation, byte, builder.binary(LLVMMul, count, size));
    }

    /// Arithmetic that overflows against its flags, or shifts too far, gives the pattern.
    fn define_poison(&self, instruction: Value) {
        let (opcode, of) = (instruction.opcode(), instruction.type_of());
        let (left, right) = (instruction.operand(0), instruction.operand(1));
        let builder = Builder::before(instruction);
        let mut faults = Vec::new();
        if matches!(opcode, LLVMShl | LLVMLShr | LLVMAShr) {
            faults.push(builder.compare(LLVMIntUGE, right, of.constant(of.width().into())));
        }
        let can_wrap = !matches!(opcode, LLVMLShr | LLVMAShr);
        let promises =
            [(true, can_wrap && instruction.has_nsw()), (false, can_wrap && instruction.has_nuw())];
        for (signed, _) in promises.into_iter().filter(|&(_, is_made)| is_made) {
            let widen =
                |value| builder.resize(value, self.module.integer_type(of.width() * 2), signed);
            let exact = builder.binary(opcode, widen(left), widen(right));
            faults.push(builder.compare(
                LLVMIntNE,
                exact,
                widen(builder.resize(exact, of, signed)),
            ));
        }
        faults.retain(|fault| !(fault.is_constant() && fault.is_zero()));
        if let Some(fault) = faults.into_iter().reduce(|a, b| builder.binary(LLVMOr, a, b)) {
            let pattern = self.pattern(&builder, of).expect("an integer");
            instruction.replace(builder.select(
                fault,
                pattern,
                builder.binary(opcode, left, right),
            ));
        }
    }
}
