//! Changing and erasing the instructions that a function has.

use crate::{Changed, InstructionExt, Kind, PassContext, Value, ValueExt, ffi};
use anyhow::{Context, Result, ensure};
use inkwell::values::{AsValueRef, InstructionOpcode, InstructionValue};
use llvm_sys::core::LLVMSetOperand;

impl<'ir> PassContext<'ir> {
    /// Gives an instruction another operand of the same type. In a PHI, all the entries for that
    /// block change.
    pub fn set_operand(
        &self,
        instruction: InstructionValue<'ir>,
        index: u32,
        value: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let (function, value) = (self.holder(instruction)?, value.into());
        self.check_operand(instruction, index, value).and(self.check_visible(value, function))?;
        self.will_change(function, Changed::Instructions)?;
        self.will_substitute(function, instruction.operand(index), value);
        if let Some(block) = instruction.incoming_block(index) {
            return self.set_incoming(instruction, block, value);
        }
        // SAFETY: both are live, and the operand may be such a value.
        unsafe { LLVMSetOperand(instruction.as_value_ref(), index, value.as_raw()) };
        Ok(())
    }

    /// Makes the users of an instruction, a parameter or a global use another value.
    ///
    /// Only a module pass may replace a global, and only by a constant. Tables
    /// that hold it change when the pass returns. Uses that are added later stay, so a wrapper may
    /// then call the function that it replaces.
    pub fn replace_uses(
        &self,
        old: impl Into<Value<'ir>>,
        new: impl Into<Value<'ir>>,
    ) -> Result<()> {
        let (old, new) = (old.into(), new.into());
        self.check_stand_in(old, new)?;
        ensure!(!needs(new, old), "cannot replace {old} with {new}, which needs it");
        if old.is_global() {
            return self.replace_global(old, new);
        }
        let function = self.holder(old)?;
        self.check_visible(new, function)?;
        self.will_change(function, Changed::Instructions)?;
        if old.is_used() {
            self.will_substitute(function, Some(old), new);
        }
        ffi::passlink_replace_uses(self.graveyard(), old, new);
        Ok(())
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
        value: impl Into<Value<'ir>>,
    ) -> Result<()> {
        self.will_erase(instruction)?;
        self.replace_uses(instruction, value)?;
        self.erase(instruction)
    }

    /// Takes an unused instruction out of its function. An `invoke` becomes a jump to its normal
    /// successor; other terminators and exception pads cannot go.
    ///
    /// Its memory is freed when the pass returns, so a handle that remains does no harm. inkwell's
    /// `erase_from_basic_block` frees it at once, under every handle and every walk.
    pub fn erase(&self, instruction: InstructionValue<'ir>) -> Result<()> {
        ensure!(!instruction.is_used(), "cannot erase {}: it is in use", instruction.as_value());
        ffi::passlink_erase(self.will_erase(instruction)?, instruction);
        Ok(())
    }

    /// Erases an instruction that has no use and no effect, and then those that only it needed.
    /// Returns whether it was one.
    pub fn erase_if_dead(&self, instruction: InstructionValue<'ir>) -> Result<bool> {
        let mut waiting = vec![instruction];
        let was_there = !instruction.is_erased();
        while let Some(next) = waiting.pop() {
            if self.analyses_of(next).is_some_and(|it| ffi::passlink_is_dead(it, next)) {
                waiting.extend(next.operands().filter_map(ValueExt::instruction));
                self.erase(next)?;
            }
        }
        Ok(was_there && instruction.is_erased())
    }

    fn will_erase(&self, instruction: InstructionValue<'ir>) -> Result<ffi::Graveyard> {
        let function = self.holder(instruction)?;
        ensure!(
            ffi::passlink_may_erase(instruction),
            "cannot erase {}: its block needs it",
            instruction.as_value()
        );
        let changed =
            if instruction.is_terminator() { Changed::Anything } else { Changed::Instructions };
        self.will_rearrange(function, changed)
    }

    pub(super) fn check_operand(
        &self,
        instruction: InstructionValue<'ir>,
        index: u32,
        new: Value<'ir>,
    ) -> Result<()> {
        let shown = instruction.as_value();
        let old = instruction
            .operand(index)
            .with_context(|| format!("{shown} has no operand {index}"))?;
        self.check_stand_in(old, new)?;
        let is_other_number = [old, new].map(ValueExt::kind) == [Kind::Integer; 2]
            && instruction.get_opcode() != InstructionOpcode::GetElementPtr;
        ensure!(
            old == new || instruction.is_free_operand(index) || is_other_number,
            "operand {index} of {shown} cannot be {new}"
        );
        Ok(())
    }

    pub(super) fn check_stand_in(&self, old: Value<'ir>, new: Value<'ir>) -> Result<()> {
        self.check_owned(new)?;
        ensure!(old.kind() != Kind::Block, "cannot replace the block {old}: use `redirect`");
        ensure!(old.has_type_of(new), "cannot replace {old} with {new}, which has another type");
        Ok(())
    }
}

/// Whether `new` is plainly computed from `old`. A PHI may be its own operand.
fn needs<'ir>(new: Value<'ir>, old: Value<'ir>) -> bool {
    let mut operands = (0..).map_while(|index| new.operand(index));
    new == old
        || match new.kind() {
            Kind::Instruction => {
                new.opcode() != Some(InstructionOpcode::Phi) && operands.any(|it| it == old)
            }
            Kind::Expression | Kind::Alias => operands.any(|it| needs(it, old)),
            _ => false,
        }
}
