//! Drops what the IR claims about memory, where an edit may have made it untrue.

use crate::{AttributeExt, Changed, ConstantExt, Kind, PassContext, Value, ValueExt, ffi};
use inkwell::values::{
    FunctionValue, GlobalValue, InstructionOpcode, InstructionValue, PointerValue,
};

impl<'ir> PassContext<'ir> {
    /// Call it when code in `function` is to use `new` in place of `old`, which a PHI's new entry lacks.
    pub(super) fn will_substitute(
        &self,
        function: FunctionValue<'ir>,
        old: Option<Value<'ir>>,
        new: Value<'ir>,
    ) {
        // Outside a pass, the module's attributes are part of what is being studied.
        let Some(pointer) = new.to::<PointerValue>().filter(|_| self.job.plugin.is_some()) else {
            return;
        };
        let (was, is) = (old.map(ValueExt::underlying_object), new.underlying_object());
        if was == Some(is) {
            return;
        }
        self.hands_on(function, new);
        // `memory(argmem: read)` and its like tell parameters and the stack from other memory.
        let is_special = |it: Value| it.kind() == Kind::Parameter || is_slot(it);
        let is_null_valid = || {
            pointer.get_type().get_address_space() != Default::default()
                || function.has_attribute("null_pointer_is_valid")
        };
        let is_inert = is_slot(is)
            || is.is_zero() && !is_null_valid()
            || matches!(is.kind(), Kind::Function | Kind::Poison | Kind::Undef)
            || is.to().is_some_and(GlobalValue::is_constant);
        if !is_inert && (is_special(is) || was.is_some_and(is_special)) {
            self.add_side_effect(function);
        }
    }

    /// Call it with the instructions that an edit has made.
    pub(super) fn has_added(&self, function: FunctionValue<'ir>, new: InstructionValue<'ir>) {
        use InstructionOpcode::{GetElementPtr, Load, Store};
        let handed_on = match new.get_opcode() {
            Load | GetElementPtr => 0,
            Store => 1,
            _ => new.get_num_operands(),
        };
        (0..handed_on)
            .filter_map(|index| new.operand(index))
            .for_each(|it| self.hands_on(function, it));
        if ffi::passlink_reaches_beyond_stack(new) {
            self.add_side_effect(function);
        }
    }

    /// Call it for a value that has a new way to reach other code.
    pub(super) fn hands_on(&self, function: FunctionValue<'ir>, value: Value<'ir>) {
        // LLVM may have found that the variable's address goes nowhere.
        if value.underlying_object().kind() == Kind::Variable {
            ffi::passlink_forget_globals(self.raw.function_analyses, function);
        }
        // `tail` says that a call does not touch its caller's stack, which may then be gone.
        if ffi::passlink_is_on_stack(value)
            && self.state().edits.exposed.borrow_mut().insert(function)
        {
            self.changed(function, Changed::Instructions);
            ffi::passlink_drop_tail_marks(function);
        }
    }
}

fn is_slot(value: Value) -> bool {
    value.opcode() == Some(InstructionOpcode::Alloca)
}
