//! PHIs, and moving values between registers and the stack.

use crate::{BlockExt, Changed, InstructionExt, PassContext, Type, Value, ValueExt, ffi};
use anyhow::{Context, Result, ensure};
use inkwell::{
    basic_block::BasicBlock,
    types::BasicType,
    values::{InstructionOpcode, InstructionValue, PointerValue},
};
use std::collections::HashSet;

impl<'ir> PassContext<'ir> {
    /// Adds a PHI to a block. The pass must call [`set_incoming`](Self::set_incoming) for each of the
    /// block's predecessors before it returns.
    pub fn add_phi(
        &self,
        block: BasicBlock<'ir>,
        result: impl BasicType<'ir>,
    ) -> Result<InstructionValue<'ir>> {
        let result = self.own_type(result)?;
        self.will_change(self.holder(block)?, Changed::Instructions)?;
        // SAFETY: the type is of the block's LLVM context.
        let phi = unsafe { ffi::passlink_add_phi(block, result) };
        let entries = block.predecessors().into_iter().map(|from| (phi, from));
        self.state().edits.unset.borrow_mut().extend(entries);
        Ok(phi)
    }

    /// Says what a PHI is when it is reached from one of its block's predecessors.
    pub fn set_incoming(
        &self,
        phi: InstructionValue<'ir>,
        from: BasicBlock<'ir>,
        value: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let (function, value) = (self.holder(phi)?, value.into());
        self.check_stand_in(phi.into(), value)?;
        self.check_visible(value, function)?;
        self.will_change(function, Changed::Instructions)?;
        self.will_substitute(function, None, value);
        let is_set = ffi::passlink_set_incoming(phi, from, value);
        ensure!(is_set, "{} has no entry for {}", phi.as_value(), from.as_value());
        self.state().edits.unset.borrow_mut().remove(&(phi, from));
        Ok(())
    }

    /// Keeps an instruction's result in a new stack slot, from which each user loads it. A PHI is
    /// erased, and one load takes its place. The result of an `invoke` may need its edge split.
    ///
    /// It is an error for a token, and next to a `catchswitch` or `musttail`.
    pub fn demote(&self, instruction: InstructionValue<'ir>) -> Result<PointerValue<'ir>> {
        let function = self.holder(instruction)?;
        let is_unset =
            |&(_, from): &_| self.state().edits.unset.borrow().contains(&(instruction, from));
        ensure!(
            !instruction.incoming().iter().any(is_unset),
            "call `set_incoming` before `demote`"
        );
        let sources =
            instruction.incoming().into_iter().filter_map(|(value, _)| value.instruction());
        let may_split = sources.chain([instruction]).any(InstructionValue::is_terminator);
        let changed = if may_split { Changed::Anything } else { Changed::Instructions };
        ffi::passlink_demote(self.will_rearrange(function, changed)?, instruction)
            .with_context(|| format!("cannot keep {} on the stack", instruction.as_value()))
    }

    /// Turns [promotable](InstructionExt::is_promotable) stack slots of one function into registers,
    /// and erases them with their loads and stores. Give all the slots at once, since each call may
    /// cost a pass over the function.
    pub fn promote(&self, allocas: &[InstructionValue<'ir>]) -> Result<()> {
        if allocas.is_empty() {
            return Ok(());
        }
        let function = self.holder_of_all(allocas)?;
        for alloca in allocas {
            ensure!(alloca.is_promotable(), "cannot promote {}", alloca.as_value());
        }
        // It asks for dominators.
        self.analyses(function);
        let graveyard = self.will_rearrange(function, Changed::Instructions)?;
        // SAFETY: the list is borrowed for the call.
        unsafe { ffi::passlink_promote(graveyard, allocas.as_ptr(), allocas.len()) };
        Ok(())
    }

    /// Takes instructions in different blocks as assignments of one variable, such as an original
    /// and its copies. Each of their uses gets the one that ran last, through new PHIs, or poison on a
    /// path with none. Given one instruction, it mends the uses that this no longer dominates.
    /// The normal edge of an `invoke` is split, and a `callbr` is an error.
    pub fn repair_ssa(&self, definitions: &[InstructionValue<'ir>]) -> Result<()> {
        let (function, mut blocks) = (self.holder_of_all(definitions)?, HashSet::new());
        if !definitions.iter().any(|it| it.is_used()) {
            return Ok(());
        }
        for definition in definitions {
            let shown = definition.as_value();
            let is_asm_goto = definition.get_opcode() == InstructionOpcode::CallBr;
            ensure!(definition.type_of() != Type::Token && !is_asm_goto, "cannot merge {shown}");
            ensure!(
                definition.has_type_of(definitions[0]),
                "{shown} has another type than the first"
            );
            ensure!(
                blocks.insert(definition.get_parent()),
                "{shown} shares its block with another"
            );
        }
        let splits = definitions.iter().any(|it| it.is_terminator());
        self.will_rearrange(
            function,
            if splits { Changed::Anything } else { Changed::Instructions },
        )?;
        // SAFETY: the list is borrowed for the call.
        unsafe { ffi::passlink_repair_ssa(definitions.as_ptr(), definitions.len()) };
        Ok(())
    }
}
