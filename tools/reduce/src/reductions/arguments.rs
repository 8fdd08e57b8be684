//! Removes parameters, from a function and from the calls of it. Zero stands in for them.

use super::Subject;
use crate::{ir::Value, plan::Plan};
use std::collections::HashSet;

pub fn all(subject: &Subject) -> Plan {
    Plan::together(parameters(subject), remove)
}

pub fn unused(subject: &Subject) -> Plan {
    let is_idle = |parameter: &Value| {
        !parameter.is_used() && !parameter.function_of_parameter().is_declaration()
    };
    Plan::together(parameters(subject).filter(is_idle), remove)
}

/// Whether a function's signature is the module's to change.
pub fn can_reshape(subject: &Subject, function: Value) -> bool {
    let is_closed = || !function.is_declaration() && function.is_only_called();
    !function.is_intrinsic() && (!subject.is_run() || is_closed())
}

fn parameters(subject: &Subject) -> impl Iterator<Item = Value> {
    let functions = subject.module.functions().filter(|&function| can_reshape(subject, function));
    functions.flat_map(Value::parameters)
}

fn remove(parameters: &[Value]) {
    let doomed: HashSet<_> = parameters.iter().collect();
    let mut functions: Vec<_> = parameters.iter().map(|it| it.function_of_parameter()).collect();
    functions.dedup();
    for function in functions {
        function.reshape(function.value_type().result(), |it| !doomed.contains(&it), &[]);
    }
}
