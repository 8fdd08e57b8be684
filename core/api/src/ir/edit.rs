//! Edits that keep the IR valid and every handle alive.

use crate::{BlockExt, Changed, InstructionExt, Operand, PassContext, Position, Type, ffi};
use anyhow::{Context, Result, ensure};
use inkwell::{
    basic_block::BasicBlock,
    builder::Builder,
    values::{AsValueRef, BasicValue, FunctionValue, InstructionValue, IntValue},
};
use llvm_sys::core::{LLVMDisposeOperandBundle, LLVMReplaceAllUsesWith};
use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, hash_map::Entry},
};

#[derive(Default)]
pub struct Edits<'ir> {
    /// Holds erased instructions until the pass returns.
    graveyard: Cell<Option<BasicBlock<'ir>>>,
    /// A builder points into a block, which must not be rearranged under it.
    building: Cell<bool>,
    normal_edges: RefCell<HashMap<InstructionValue<'ir>, InstructionValue<'ir>>>,
}

impl<'ir> PassContext<'ir> {
    /// Inserts what `build` builds, which is straight-line code, and returns its result.
    ///
    /// The code gets a debug location, and calls get what a Windows funclet or a `strictfp` function
    /// asks of them. If it touches memory other than the function's own stack, this calls
    /// [`add_side_effect`](Self::add_side_effect).
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     let void = cx.module().get_context().void_type();
    ///     let leave = cx.module().declare("leave", void.fn_type(&[], false))?;
    ///     for exit in function.exits() {
    ///         cx.insert(exit, |builder| Ok(builder.build_call(leave, &[], "")?))?;
    ///     }
    ///     Ok(Changed::Instructions)
    /// }
    /// # inventory::submit! { plugin!("my-insert", Pass::function("my-insert", run)) }
    /// # fn main() {
    /// # let ir = passlink_testing::run("my-insert", "define void @f() memory(none) { ret void }").unwrap();
    /// # assert!(ir.contains("call void @leave()") && !ir.contains("memory"), "{ir}");
    /// # }
    /// ```
    pub fn insert<T>(
        &self,
        position: Position<'ir>,
        build: impl FnOnce(&Builder<'ir>) -> Result<T>,
    ) -> Result<T> {
        let (anchor, function) = position.resolve(self)?;
        self.will_change(function, Changed::Instructions)?;
        let previous = anchor.get_previous_instruction();
        let builder = self.module().get_context().create_builder();
        builder.position_before(&anchor);
        // SAFETY: `builder` owns its pointer, and `anchor` is in a function.
        let bundle = unsafe {
            ffi::passlink_prepare_builder(builder.as_mut_ptr(), anchor, position.instruction())
        };
        let was_building = self.state().edits.building.replace(true);
        let built = build(&builder);
        self.state().edits.building.set(was_building);
        // SAFETY: the bundle, or null, is ours, and only the builder referred to it.
        unsafe { LLVMDisposeOperandBundle(bundle) };

        // Again, because `build` may have asked an analysis.
        self.changed(function, Changed::Instructions);
        if ffi::passlink_has_effect_between(previous, anchor) {
            self.add_side_effect(function);
        }
        built
    }

    /// Branches at `position`, and returns a place that runs only if the `i1` `condition` is true.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     let void = cx.module().get_context().void_type();
    ///     let report = cx.module().declare("report_null", void.fn_type(&[], false))?;
    ///     for access in function.instructions() {
    ///         let (Some(memory), Some(at)) = (access.accessed(), access.before()) else { continue };
    ///         let is_null = cx.insert(at, |b| Ok(b.build_is_null(memory.pointer(), "")?))?;
    ///         cx.insert(cx.only_if(at, is_null)?, |b| Ok(b.build_call(report, &[], "")?))?;
    ///     }
    ///     Ok(Changed::Anything)
    /// }
    /// # inventory::submit! { plugin!("my-only-if", Pass::function("my-only-if", run)) }
    /// # fn main() {
    /// # let ir = passlink_testing::run("my-only-if", "define void @f(ptr %p) {
    /// #   store i8 0, ptr %p
    /// #   ret void }").unwrap();
    /// # assert!(ir.contains("br i1") && ir.contains("call void @report_null()"), "{ir}");
    /// # }
    /// ```
    pub fn only_if(
        &self,
        position: Position<'ir>,
        condition: IntValue<'ir>,
    ) -> Result<Position<'ir>> {
        ensure!(condition.get_type().get_bit_width() == 1, "the condition {condition} is no i1");
        let head = self.split_block(position)?.predecessors()[0];
        Ok(position.moved_before(ffi::passlink_add_detour(head, condition)))
    }

    /// Moves everything behind `position` to a new block, and returns that block. The entry block
    /// keeps its allocas. The cost is that of the moved part, so split a long block from its end.
    pub fn split_block(&self, position: Position<'ir>) -> Result<BasicBlock<'ir>> {
        let (anchor, function) = position.resolve(self)?;
        self.will_rearrange(function, Changed::Anything)?;
        Ok(ffi::passlink_split_block(anchor))
    }

    /// Puts a new block on the way from `from` to `to`, for all the edges between them.
    ///
    /// Gives `None` where no block can stand: before an exception pad, behind an `indirectbr`, where
    /// a coroutine suspends, and in a `naked` function.
    pub fn split_edge(
        &self,
        from: BasicBlock<'ir>,
        to: BasicBlock<'ir>,
    ) -> Result<Option<BasicBlock<'ir>>> {
        let function = from.get_parent().filter(|_| ffi::passlink_has_edge(from, to));
        let function = function.context("there is no edge between these blocks")?;
        if ffi::passlink_is_naked(function) {
            return Ok(None);
        }
        self.will_rearrange(function, Changed::Anything)?;
        Ok(ffi::passlink_split_edge(from, to))
    }

    /// The end of the block on the normal edge of an `invoke` or `callbr`, made on first use.
    pub(crate) fn on_normal_edge(
        &self,
        call: InstructionValue<'ir>,
        function: FunctionValue<'ir>,
    ) -> Result<InstructionValue<'ir>> {
        match self.state().edits.normal_edges.borrow_mut().entry(call) {
            Entry::Occupied(made) => Ok(*made.get()),
            Entry::Vacant(missing) => {
                self.will_change(function, Changed::Anything)?;
                Ok(*missing.insert(ffi::passlink_split_normal_edge(call)))
            }
        }
    }

    /// Makes the users of `instruction` use `value`, and [`erase`](Self::erase)s it.
    ///
    /// ```
    /// # use passlink::prelude::*;
    /// /// x + x becomes x << 1.
    /// fn run(function: FunctionValue, cx: &PassContext) -> Result<Changed> {
    ///     use inkwell::values::BasicValueEnum::IntValue;
    ///     for add in function.instructions().filter(|it| it.get_opcode() == InstructionOpcode::Add) {
    ///         let operands: Vec<_> = add.operands().filter_map(Operand::value).collect();
    ///         if let [IntValue(x), IntValue(y)] = operands[..]
    ///             && x == y
    ///             && x.get_type().get_bit_width() > 1
    ///             && let Some(at) = add.before()
    ///         {
    ///             let one = x.get_type().const_int(1, false);
    ///             cx.replace(add, cx.insert(at, |b| Ok(b.build_left_shift(x, one, "")?))?)?;
    ///         }
    ///     }
    ///     // The context knows of its own edits, and adds them to this answer.
    ///     Ok(Changed::Nothing)
    /// }
    /// # inventory::submit! { plugin!("my-replace", Pass::function("my-replace", run)) }
    /// # fn main() {
    /// # let ir = passlink_testing::run("my-replace", "define i8 @f(i8 %x) {
    /// #   %y = add i8 %x, %x
    /// #   ret i8 %y }").unwrap();
    /// # assert!(ir.contains("shl i8 %x, 1") && !ir.contains("add"), "{ir}");
    /// # }
    /// ```
    pub fn replace(
        &self,
        instruction: InstructionValue<'ir>,
        value: impl BasicValue<'ir>,
    ) -> Result<()> {
        let value = value.as_basic_value_enum();
        ensure!(
            instruction.result_type() == Type::Basic(value.get_type()),
            "cannot replace {instruction} with {value}, which has another type"
        );
        // A PHI may be its own operand.
        let depends = |new: InstructionValue<'ir>| {
            new == instruction
                || (new.opcode_name() != "phi"
                    && new.operands().filter_map(Operand::instruction).any(|it| it == instruction))
        };
        ensure!(
            !value.as_instruction_value().is_some_and(depends),
            "cannot replace {instruction} with {value}, which needs it"
        );
        self.will_erase(instruction)?;
        // SAFETY: both handles are live, differ and have one type.
        unsafe { LLVMReplaceAllUsesWith(instruction.as_value_ref(), value.as_value_ref()) };
        self.bury(instruction);
        Ok(())
    }

    /// Takes an unused instruction out of its function. An `invoke` becomes a jump to its normal
    /// successor; other terminators and exception pads cannot go.
    ///
    /// Its memory is freed when the pass returns, so a handle that remains does no harm. inkwell's
    /// `erase_from_basic_block` frees it at once, under every handle and every walk.
    pub fn erase(&self, instruction: InstructionValue<'ir>) -> Result<()> {
        ensure!(instruction.get_first_use().is_none(), "cannot erase {instruction}: it is in use");
        self.will_erase(instruction)?;
        self.bury(instruction);
        Ok(())
    }

    fn will_erase(&self, instruction: InstructionValue<'ir>) -> Result<()> {
        let function = instruction.function().context("this instruction was erased already")?;
        ensure!(
            ffi::passlink_may_erase(instruction),
            "cannot erase {instruction}: its block needs it"
        );
        let changed =
            if instruction.is_terminator() { Changed::Anything } else { Changed::Instructions };
        self.will_rearrange(function, changed)?;
        self.forget(instruction);
        Ok(())
    }

    fn bury(&self, instruction: InstructionValue<'ir>) {
        let graveyard = &self.state().edits.graveyard;
        graveyard.set(Some(ffi::passlink_bury(instruction, graveyard.get())));
    }

    fn will_rearrange(&self, function: FunctionValue<'ir>, changed: Changed) -> Result<()> {
        ensure!(
            !self.state().edits.building.get(),
            "cannot erase or split inside `insert`: do it after"
        );
        self.will_change(function, changed)
    }

    /// # Safety
    /// No handle of an erased instruction is used again.
    pub(crate) unsafe fn free_erased(&self) -> Result<()> {
        // SAFETY: the block is ours alone, and it is freed once.
        let free = |graveyard| unsafe { ffi::passlink_free_graveyard(graveyard) };
        ensure!(
            self.state().edits.graveyard.take().is_none_or(free),
            "an erased instruction was made an operand again"
        );
        Ok(())
    }
}
