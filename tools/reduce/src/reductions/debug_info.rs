//! Removes debug info, wholly or in parts.

use super::Subject;
use crate::{ir::Value, plan::Plan};
use std::collections::HashSet;

pub fn strip(subject: &Subject) -> Plan {
    let module = subject.module;
    Plan::once(module.has_debug_info(), move || _ = module.strip_debug_info())
}

pub fn records(subject: &Subject) -> Plan {
    let sites = subject.module.instructions().flat_map(|it| it.records().map(move |r| (it, r)));
    Plan::each_with(sites, |_, record| record.erase())
}

/// Shortens the lists in debug info: a unit's globals, a type's members, a function's variables.
pub fn lists(subject: &Subject) -> Plan {
    if !subject.module.has_debug_info() {
        return Plan::nothing();
    }
    let mut sites = Vec::new();
    for owner in subject.module.nodes().into_iter().filter(|node| !node.is_tuple()) {
        for (field, list) in (0..).zip(owner.children()) {
            let list = list.filter(|list| list.is_tuple());
            let elements = list.into_iter().flat_map(Value::children).flatten();
            sites.extend(elements.map(|element| (owner, field, element)));
        }
    }
    Plan::list(sites, |chosen| {
        for group in chosen.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (owner, field, _) = group[0];
            let doomed: HashSet<_> = group.iter().map(|site| Some(site.2)).collect();
            let mut elements = owner.children()[field as usize].map_or(Vec::new(), Value::children);
            elements.retain(|element| !doomed.contains(element));
            owner.set_child_tuple(field, &elements);
        }
    })
}
