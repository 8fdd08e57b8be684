//! Removes debug info, wholly or in parts.

use super::Subject;
use crate::{
    metadata::{self, is_tuple, set_child_tuple},
    module::Value,
    plan::Plan,
};
use passlink::ConstantExt;
use std::collections::HashSet;

pub fn strip(subject: &Subject) -> Plan {
    let module = subject.module;
    Plan::once(module.has_debug_info(), move |_| _ = module.strip_debug_info())
}

pub fn records(subject: &Subject) -> Plan {
    let sites =
        subject.module.instructions().flat_map(|it| metadata::records(it).map(move |r| (it, r)));
    Plan::each_with(sites, |_, _, record| {
        record.erase();
        Ok(())
    })
}

/// Shortens the lists in debug info: a unit's globals, a type's members, a function's variables.
pub fn lists(subject: &Subject) -> Plan {
    if !subject.module.has_debug_info() {
        return Plan::nothing();
    }
    let mut sites = Vec::new();
    for owner in subject.module.nodes().into_iter().filter(|&node| !is_tuple(node)) {
        for (field, list) in (0..).zip(owner.node_operands()) {
            let list = list.filter(|&list| is_tuple(list));
            let elements = list.into_iter().flat_map(Value::node_operands).flatten();
            sites.extend(elements.map(|element| (owner, field, element)));
        }
    }
    Plan::list(sites, |chosen| {
        for group in chosen.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (owner, field, _) = group[0];
            let doomed: HashSet<_> = group.iter().map(|site| Some(site.2)).collect();
            let mut elements =
                owner.node_operands()[field as usize].map_or(Vec::new(), Value::node_operands);
            elements.retain(|element| !doomed.contains(element));
            set_child_tuple(owner, field, &elements);
        }
    })
}
