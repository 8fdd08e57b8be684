//! Changes what a function returns, so that less of it is needed to keep a value alive.

use super::{Subject, arguments::can_reshape};
use crate::{
    ir::{Anchor, Builder, Value},
    plan::Plan,
};

/// Returns an instruction's value as soon as it is there.
pub fn instructions(subject: &Subject) -> Plan {
    let has_sequel = |it: &Value| {
        it.next_instruction()
            .is_some_and(|next| !next.is_terminator() || !it.block().successors().is_empty())
    };
    let values = functions(subject).flat_map(Value::body).filter(|it| it.type_of().is_plain());
    Plan::each(values.filter(has_sequel), |it| return_early(it, it.block()))
        .one_by_one()
        .if_smaller()
}

/// Returns a parameter in place of doing anything.
pub fn arguments(subject: &Subject) -> Plan {
    let values =
        functions(subject).flat_map(Value::parameters).filter(|it| it.type_of().is_plain());
    Plan::each(values, |it| return_early(it, it.function_of_parameter().entry().expect("a body")))
        .one_by_one()
        .if_smaller()
}

pub fn nothing(subject: &Subject) -> Plan {
    let void = subject.module.void_type();
    let returning = functions(subject).filter(|it| !it.value_type().result().is_void());
    Plan::each(returning, move |function| _ = function.set_result(void))
}

fn functions(subject: &Subject) -> impl Iterator<Item = Value> {
    subject.module.definitions().filter(|&function| can_reshape(subject, function))
}

/// Ends `block` right after `value` is defined.
fn return_early(value: Value, block: Value) {
    let anchor = Anchor::new(value);
    let function = block.function_of_block().set_result(value.type_of());
    let Some(value) = anchor.get() else { return };
    block.retain_successors(|_| false);
    Value::erase_blocks(&function.unreachable_blocks());
    let body: Vec<_> = block.instructions().collect();
    let sequel = body.iter().rev().take_while(|&&it| it != value && !it.is_leading());
    sequel.skip(1).copied().collect::<Vec<_>>().into_iter().for_each(Value::erase);
    let end = block.terminator();
    Builder::before(end).return_value(value);
    end.erase();
}
