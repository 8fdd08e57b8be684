//! Removes metadata.

use super::Subject;
use crate::{
    metadata::{self, detach, is_distinct, is_node, is_tuple, set_child_tuple},
    module::Value,
    plan::Plan,
};
use passlink::ConstantExt;

pub fn attachments(subject: &Subject) -> Plan {
    let sites = subject.module.annotated().flat_map(|owner| {
        metadata::attachments(owner).into_iter().map(move |(kind, _)| (owner, kind))
    });
    Plan::each_with(sites, |_, owner, kind| {
        detach(owner, kind);
        Ok(())
    })
}

/// Takes nodes out of `llvm.module.flags`, `llvm.ident` and the like.
pub fn named(subject: &Subject) -> Plan {
    let module = subject.module;
    let needed = module.debug_version_flag().filter(|_| module.has_debug_info());
    let sites = module.named_lists().flat_map(|list| {
        let name: &'static _ = Box::leak(list.name().into_boxed_c_str());
        let nodes = list.nodes().into_iter().filter(move |&node| Some(node) != needed);
        nodes.map(move |node| (name, node))
    });
    Plan::list(sites, move |chosen| {
        for list in module.named_lists() {
            let name = list.name();
            list.retain(|&node| !chosen.contains(&(&name, node)));
        }
    })
}

/// Empties what distinct tuples hold, such as the properties of a loop.
pub fn distinct(subject: &Subject) -> Plan {
    let tuples = subject.module.nodes().into_iter().filter(|&it| is_tuple(it) && is_distinct(it));
    let sites = tuples.flat_map(|tuple| {
        let is_full = move |it: Value| it != tuple && is_node(it) && !it.node_operands().is_empty();
        let full =
            (0..).zip(tuple.node_operands()).filter(move |(_, child)| child.is_some_and(is_full));
        full.map(move |(index, _)| (tuple, index))
    });
    Plan::list(sites, |chosen| {
        chosen.iter().for_each(|&(tuple, index)| set_child_tuple(tuple, index, &[]));
    })
}
