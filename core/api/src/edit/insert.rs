//! New instructions.

use crate::{
    BlockExt, Changed, FunctionExt, InstructionExt, PassContext, Position, Value, ValueExt, ffi,
};
use anyhow::{Result, ensure};
use inkwell::{
    builder::Builder,
    types::BasicType,
    values::{FunctionValue, InstructionOpcode, InstructionValue, IntValue, PointerValue},
};
use llvm_sys::core::LLVMDisposeOperandBundle;
use std::{iter, ptr};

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
        self.build_before(anchor, function, position.instruction(), build)
    }

    /// The new code gets the debug location of `subject`.
    pub(super) fn build_before<T>(
        &self,
        anchor: InstructionValue<'ir>,
        function: FunctionValue<'ir>,
        subject: InstructionValue<'ir>,
        build: impl FnOnce(&Builder<'ir>) -> Result<T>,
    ) -> Result<T> {
        self.will_change(function, Changed::Instructions)?;
        let previous = anchor.get_previous_instruction();
        let builder = self.state().module.get_context().create_builder();
        builder.position_before(&anchor);
        // SAFETY: `builder` owns its pointer, and `anchor` is in a function.
        let bundle =
            unsafe { ffi::passlink_prepare_builder(builder.as_mut_ptr(), anchor, subject) };
        let was_building = self.state().edits.building.replace(true);
        let built = build(&builder);
        self.state().edits.building.set(was_building);
        // SAFETY: the bundle, or null, is ours, and only the builder referred to it.
        unsafe { LLVMDisposeOperandBundle(bundle) };

        // Again, because `build` may have asked an analysis.
        self.changed(function, Changed::Instructions);
        let earlier =
            iter::successors(anchor.get_previous_instruction(), |it| it.get_previous_instruction());
        earlier
            .take_while(|&it| Some(it) != previous)
            .for_each(|new| self.has_added(function, new));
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
        self.check_visible(condition, position.resolve(self)?.1)?;
        let head = self.split_block(position)?.predecessors()[0];
        Ok(position.moved_before(ffi::passlink_add_detour(head, condition)))
    }

    /// Makes a stack slot in the entry block, where LLVM can turn it into registers.
    pub fn alloca(
        &self,
        function: FunctionValue<'ir>,
        content: impl BasicType<'ir>,
    ) -> Result<PointerValue<'ir>> {
        ensure!(function.entry().is_some(), "{} has no place for code", function.name());
        let content = self.own_type(content)?;
        self.will_change(function, Changed::Instructions)?;
        // SAFETY: the type is of the function's LLVM context.
        Ok(unsafe { ffi::passlink_add_alloca(function, content) })
    }

    /// Puts a copy of the instruction, with the same operands, at a position in its function.
    pub fn copy(
        &self,
        instruction: InstructionValue<'ir>,
        position: Position<'ir>,
    ) -> Result<InstructionValue<'ir>> {
        let (anchor, function) = self.destination(instruction, position)?;
        self.will_change(function, Changed::Instructions)?;
        // SAFETY: null stands for the same operands.
        Ok(unsafe { ffi::passlink_copy(instruction, anchor, ptr::null()) })
    }

    /// As [`copy`](Self::copy), with other operands of the same types, and into any function.
    pub fn copy_with(
        &self,
        instruction: InstructionValue<'ir>,
        position: Position<'ir>,
        operands: &[Value<'ir>],
    ) -> Result<InstructionValue<'ir>> {
        let (shown, (anchor, function)) = (instruction.as_value(), position.resolve(self)?);
        self.check_owned(instruction).and(check_movable(instruction))?;
        ensure!(
            operands.len() == instruction.operands().len(),
            "{shown} has not {} operands",
            operands.len()
        );
        for (index, &new) in (0..).zip(operands) {
            self.check_operand(instruction, index, new).and(self.check_visible(new, function))?;
        }
        self.will_change(function, Changed::Instructions)?;
        // SAFETY: there is one for each operand, and the list is borrowed for the call.
        let copy = unsafe { ffi::passlink_copy(instruction, anchor, operands.as_ptr()) };
        self.has_added(function, copy);
        Ok(copy)
    }

    /// Moves the instruction to a position in its function. In another block it loses its line, and
    /// the metadata that may have held only where it was.
    pub fn move_to(
        &self,
        instruction: InstructionValue<'ir>,
        position: Position<'ir>,
    ) -> Result<()> {
        let (anchor, function) = self.destination(instruction, position)?;
        self.will_rearrange(function, Changed::Instructions)?;
        if anchor != instruction {
            ffi::passlink_move(instruction, anchor);
        }
        Ok(())
    }

    fn destination(
        &self,
        instruction: InstructionValue<'ir>,
        position: Position<'ir>,
    ) -> Result<(InstructionValue<'ir>, FunctionValue<'ir>)> {
        check_movable(instruction)?;
        let (anchor, function) = position.resolve(self)?;
        self.check_visible(instruction, function)?;
        Ok((anchor, function))
    }
}

fn check_movable(instruction: InstructionValue) -> Result<()> {
    let is_fixed = instruction.is_terminator()
        || instruction.is_pad()
        || instruction.get_opcode() == InstructionOpcode::Phi;
    ensure!(!is_fixed, "{} can stand nowhere else", instruction.as_value());
    Ok(())
}
