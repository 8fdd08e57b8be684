//! Removes parameters, from a function and from the calls of it. Zero stands in for them.

use super::Subject;
use crate::{
    edits::reshape,
    module::{Cx, Function, Value},
    plan::Plan,
};
use passlink::prelude::*;
use std::collections::HashSet;

pub fn all(subject: &Subject) -> Plan {
    Plan::together(parameters(subject), remove)
}

pub fn unused(subject: &Subject) -> Plan {
    let is_idle = |it: &Value| !it.is_used() && it.function().is_some_and(Function::has_body);
    Plan::together(parameters(subject).filter(is_idle), remove)
}

/// Whether a function's signature is the module's to change.
pub fn can_reshape(subject: &Subject, function: Function) -> bool {
    let is_closed = || function.has_body() && function.is_only_called();
    function.get_intrinsic_id() == 0 && (!subject.is_run() || is_closed())
}

fn parameters(subject: &Subject) -> impl Iterator<Item = Value> {
    let functions = subject.module.get_functions().filter(|&it| can_reshape(subject, it));
    functions.flat_map(Function::parameters).map(Value::from)
}

fn remove(cx: &Cx, parameters: &[Value]) {
    let doomed: HashSet<_> = parameters.iter().collect();
    let mut functions: Vec<_> = parameters.iter().filter_map(|it| it.function()).collect();
    functions.dedup();
    for function in functions {
        _ = reshape(cx, function, function.return_type(), |it| !doomed.contains(&it), &[]);
    }
}
