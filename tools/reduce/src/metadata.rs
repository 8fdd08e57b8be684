//! The graph of metadata, which the C API mostly handles wrapped as values, and debug records.
//!
//! Changing a node may free others, so passes have no such edits.

use crate::{
    edits::raw,
    module::{Instruction, Module, Value},
};
use llvm_sys::{LLVMDbgRecordKind, core::*, debuginfo::*, prelude::*};
use passlink::prelude::*;
use std::{collections::HashSet, ffi::CString, iter, ptr, slice};

unsafe extern "C" {
    /// As opposed to a string, a constant or a wrapped value.
    #[link_name = "passlink_reduce_is_node"]
    pub safe fn is_node(value: Value) -> bool;
    #[link_name = "passlink_reduce_is_tuple"]
    pub safe fn is_tuple(node: Value) -> bool;
    #[link_name = "passlink_reduce_is_distinct"]
    pub safe fn is_distinct(node: Value) -> bool;
    fn passlink_reduce_erase_record(record: LLVMDbgRecordRef);
    fn passlink_reduce_clear_named(named: LLVMNamedMDNodeRef);
    fn passlink_reduce_erase_named(named: LLVMNamedMDNodeRef);
}

/// One of a module's named lists of nodes, such as `llvm.module.flags`.
#[derive(Clone, Copy)]
pub struct NamedList {
    module: Module,
    raw: LLVMNamedMDNodeRef,
}

/// A `#dbg_value` or one of its kin.
#[derive(Clone, Copy)]
pub struct Record(LLVMDbgRecordRef);

/// The kind of the `!dbg` attachment.
const DEBUG_LOCATION: u32 = 0;

/// Makes one of a node's operands a tuple of `elements`.
pub fn set_child_tuple(node: Value, index: u32, elements: &[Option<Value>]) {
    let unwrapped =
        |it: &Option<Value>| it.map_or(ptr::null_mut(), |it| raw!(LLVMValueAsMetadata(it)));
    let (mut all, context): (Vec<_>, _) =
        (elements.iter().map(unwrapped).collect(), raw!(LLVMGetValueContext(node)));
    raw!(LLVMReplaceMDNodeOperandWith(
        node,
        index,
        LLVMMDNodeInContext2(context, all.as_mut_ptr(), all.len())
    ));
}

/// The kinds and nodes that are attached to an instruction, a function or a variable.
pub fn attachments(owner: Value) -> Vec<(u32, Value)> {
    let list = match owner.kind() {
        Kind::Instruction => LLVMInstructionGetAllMetadataOtherThanDebugLoc,
        _ => LLVMGlobalCopyAllMetadata,
    };
    let location =
        owner.instruction().and_then(|it| wrapped(owner, raw!(LLVMInstructionGetDebugLoc(it))));
    let (mut all, mut count) = (Vec::from_iter(location.map(|node| (DEBUG_LOCATION, node))), 0);
    let entries = raw!(list(owner, &mut count));
    // SAFETY: the context owns the nodes; the entries are ours until they are disposed of.
    unsafe {
        all.extend((0..count as u32).filter_map(|index| {
            let node = wrapped(owner, LLVMValueMetadataEntriesGetMetadata(entries, index))?;
            Some((LLVMValueMetadataEntriesGetKind(entries, index), node))
        }));
        LLVMDisposeValueMetadataEntries(entries);
    }
    all
}

pub fn detach(owner: Value, kind: u32) {
    match owner.kind() {
        Kind::Instruction => raw!(LLVMSetMetadata(owner, kind, ptr::null_mut())),
        _ => raw!(LLVMGlobalEraseMetadata(owner, kind)),
    }
}

/// The debug records in front of an instruction.
pub fn records(instruction: Instruction) -> impl Iterator<Item = Record> {
    let present = |raw: LLVMDbgRecordRef| (!raw.is_null()).then_some(Record(raw));
    // SAFETY: the instruction owns its records.
    let next = move |this: &Record| present(unsafe { LLVMGetNextDbgRecord(this.0) });
    iter::successors(present(raw!(LLVMGetFirstDbgRecord(instruction))), next)
}

fn wrapped(neighbor: Value, node: LLVMMetadataRef) -> Option<Value> {
    let context = raw!(LLVMGetValueContext(neighbor));
    // SAFETY: the context owns the node and its wrapper.
    (!node.is_null()).then(|| unsafe { Value::from_raw(LLVMMetadataAsValue(context, node)) })?
}

impl Record {
    pub fn erase(self) {
        // SAFETY: an instruction owns the record, and this is its last use.
        unsafe { passlink_reduce_erase_record(self.0) }
    }

    fn variable(self) -> Option<LLVMMetadataRef> {
        // SAFETY: an instruction owns the record, and every kind but a label has a variable.
        unsafe {
            let is_label =
                matches!(LLVMDbgRecordGetKind(self.0), LLVMDbgRecordKind::LLVMDbgRecordLabel);
            (!is_label).then(|| LLVMDbgVariableRecordGetVariable(self.0))
        }
    }
}

impl NamedList {
    pub fn name(self) -> CString {
        let mut length = 0;
        // SAFETY: the module owns the list and its name, which is never null.
        let name = unsafe {
            slice::from_raw_parts(LLVMGetNamedMetadataName(self.raw, &mut length).cast(), length)
        };
        CString::new(name).unwrap_or_default()
    }

    pub fn nodes(self) -> Vec<Value> {
        let (module, name) = (self.module.as_mut_ptr(), self.name());
        // SAFETY: the module owns the list, and the second call writes as many as the first says.
        unsafe {
            let mut all = vec![
                None::<Value>;
                LLVMGetNamedMetadataNumOperands(module, name.as_ptr()) as usize
            ];
            LLVMGetNamedMetadataOperands(module, name.as_ptr(), all.as_mut_ptr().cast());
            all.into_iter().flatten().collect()
        }
    }

    /// Keeps the nodes that `keep` accepts. A list that is left with none is erased.
    pub fn retain(self, keep: impl Fn(&Value) -> bool) {
        let (name, kept): (_, Vec<_>) =
            (self.name(), self.nodes().into_iter().filter(keep).collect());
        // SAFETY: the module owns the list, and the context the nodes.
        unsafe {
            if kept.is_empty() {
                return passlink_reduce_erase_named(self.raw);
            }
            passlink_reduce_clear_named(self.raw);
            for node in kept {
                LLVMAddNamedMetadataOperand(self.module.as_mut_ptr(), name.as_ptr(), node.as_raw());
            }
        }
    }
}

impl Module {
    /// The current one may be erased meanwhile.
    pub fn named_lists(self) -> impl Iterator<Item = NamedList> {
        let present = move |raw: LLVMNamedMDNodeRef| {
            (!raw.is_null()).then_some(NamedList { module: self, raw })
        };
        // SAFETY: the module owns its lists.
        unsafe {
            let first = present(LLVMGetFirstNamedMetadata(self.as_mut_ptr()));
            iter::successors(first, move |this| present(LLVMGetNextNamedMetadata(this.raw)))
        }
    }

    pub fn has_debug_info(self) -> bool {
        self.get_global_metadata_size("llvm.dbg.cu") > 0
    }

    /// The module flag without which LLVM's readers drop debug info.
    pub fn debug_version_flag(self) -> Option<Value> {
        let flags =
            self.named_lists().find(|list| list.name().as_c_str() == c"llvm.module.flags")?;
        let key = self.get_context().metadata_string("Debug Info Version");
        let has_key = |flag: &Value| flag.node_operands().contains(&Some(key.into()));
        flags.nodes().into_iter().find(has_key)
    }

    /// Everything that can have attachments.
    pub fn annotated(self) -> impl Iterator<Item = Value> {
        let globals = self.of_kind(Kind::Function).chain(self.of_kind(Kind::Variable));
        globals.chain(self.instructions().map(Value::from))
    }

    /// Every node that the module leads to, the nearest first.
    pub fn nodes(self) -> Vec<Value> {
        let attached = self.annotated().flat_map(attachments).map(|(_, node)| node);
        let variables = self.instructions().flat_map(|instruction| {
            records(instruction).filter_map(move |it| wrapped(instruction.into(), it.variable()?))
        });
        let roots = self.named_lists().flat_map(NamedList::nodes).chain(attached).chain(variables);
        let mut seen = HashSet::new();
        let mut nodes: Vec<Value> = roots.filter(|&node| seen.insert(node)).collect();
        let mut head = 0;
        while let Some(&node) = nodes.get(head) {
            head += 1;
            let below = node.node_operands().into_iter().flatten();
            nodes.extend(below.filter(|&child| is_node(child) && seen.insert(child)));
        }
        nodes
    }
}
