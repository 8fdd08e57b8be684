//! Calls, and moving code across them.

use crate::{Changed, InstructionExt, PassContext, Type, ValueExt, ffi};
use anyhow::{Result, ensure};
use inkwell::{
    basic_block::BasicBlock,
    values::{FunctionValue, InstructionOpcode, InstructionValue},
};

impl<'ir> PassContext<'ir> {
    /// Makes a call go to a function of the same signature. If that may do more than the call was
    /// known to do, this calls [`add_side_effect`](Self::add_side_effect).
    pub fn set_callee(
        &self,
        call: InstructionValue<'ir>,
        callee: FunctionValue<'ir>,
    ) -> Result<()> {
        let function = self.holder(call)?;
        self.check_owned(callee)?;
        ensure!(
            call.element_type() == Some(Type::Function(callee.get_type()))
                && call.get_opcode() != InstructionOpcode::CallBr,
            "{} cannot call {}, which is {}",
            call.as_value(),
            callee.name(),
            callee.get_type()
        );
        self.will_change(function, Changed::Instructions)?;
        if ffi::passlink_set_callee(self.graveyard(), call, callee) {
            self.add_side_effect(function);
        }
        Ok(())
    }

    /// Replaces an `invoke` by a `call` and a jump, and returns the call.
    pub fn remove_unwind_edge(
        &self,
        invoke: InstructionValue<'ir>,
    ) -> Result<InstructionValue<'ir>> {
        ensure!(
            invoke.get_opcode() == InstructionOpcode::Invoke,
            "{} is no invoke",
            invoke.as_value()
        );
        let graveyard = self.will_rearrange(self.holder(invoke)?, Changed::Anything)?;
        Ok(ffi::passlink_invoke_to_call(graveyard, invoke))
    }

    /// Replaces a call by one that lacks this operand bundle, and returns that.
    pub fn remove_bundle(
        &self,
        call: InstructionValue<'ir>,
        index: u32,
    ) -> Result<InstructionValue<'ir>> {
        ensure!(index < call.bundle_count(), "{} has no bundle {index}", call.as_value());
        let graveyard = self.will_rearrange(self.holder(call)?, Changed::Instructions)?;
        Ok(ffi::passlink_remove_bundle(graveyard, call, index))
    }

    /// Replaces a call by the callee's body. For an `invoke`, copies take the place of the PHIs at its
    /// exception pad. Returns false, and changes nothing, where LLVM could not inline: a callee that
    /// is recursive, may be overridden, or needs other target features, and a `noinline` call.
    pub fn inline(&self, call: InstructionValue<'ir>) -> Result<bool> {
        ensure!(call.is_call(), "{} is no call", call.as_value());
        let graveyard = self.will_rearrange(self.holder(call)?, Changed::Anything)?;
        // The callee brings its own marks.
        self.state().edits.exposed.borrow_mut().clear();
        Ok(ffi::passlink_inline(graveyard, call, !self.raw.target.is_null()))
    }

    /// Moves blocks to a new internal function, and calls that in their place. The first block is the
    /// only way into them. Gives `None`, and changes nothing, where they cannot leave their function,
    /// as with an `alloca`, a `setjmp`, an `asm goto`, half of an exception edge, or in a function with Windows exception handlers.
    pub fn outline(
        &self,
        blocks: &[BasicBlock<'ir>],
        name: &str,
    ) -> Result<Option<FunctionValue<'ir>>> {
        self.will_change_module("add a function")?;
        let graveyard = self.will_rearrange(self.holder_of_all(blocks)?, Changed::Anything)?;
        // SAFETY: the list is borrowed for the call.
        let outlined = unsafe { ffi::passlink_outline(graveyard, blocks.as_ptr(), blocks.len()) };
        Ok(outlined.inspect(|function| function.rename(name)))
    }
}
