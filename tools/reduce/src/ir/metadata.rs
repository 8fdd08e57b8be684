//! Metadata, which the C API mostly handles wrapped as values, and debug records.

use super::{
    Module, Value, ValueKind,
    ffi::*,
    value::{chain, copied},
};
use llvm_sys::{LLVMDbgRecordKind, prelude::*};
use std::{collections::HashSet, ffi::CString, ptr};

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

impl Value {
    methods! {
        pub fn as_node() -> Option<Value> = LLVMIsAMDNode;
        pub fn is_tuple() -> bool = passlink_reduce_is_tuple;
        pub fn is_distinct() -> bool = passlink_reduce_is_distinct;
        fn metadata() -> LLVMMetadataRef = LLVMValueAsMetadata;
        fn child_count() -> u32 = LLVMGetMDNodeNumOperands;
        fn replace_child(index: u32, with: LLVMMetadataRef) = LLVMReplaceMDNodeOperandWith;
        fn attachment(kind: u32) -> Option<Value> = LLVMGetMetadata;
        fn set_attachment(kind: u32, node: Option<Value>) = LLVMSetMetadata;
        fn erase_global_attachment(kind: u32) = LLVMGlobalEraseMetadata;
        fn first_record() -> LLVMDbgRecordRef = LLVMGetFirstDbgRecord;
        fn as_wrapped_value() -> Option<Value> = LLVMIsAValueAsMetadata;
    }

    /// Whether a value is a metadata node, and not a string, a constant or a wrapped value.
    pub fn is_node(self) -> bool {
        self.as_node().is_some() && self.as_wrapped_value().is_none()
    }

    /// A node's operands.
    pub fn children(self) -> Vec<Option<Value>> {
        // SAFETY: the context owns the node, and the call writes one entry for each operand.
        let all = unsafe { filled(self.child_count(), |to| LLVMGetMDNodeOperands(self.raw(), to)) };
        all.into_iter().map(Cross::cross).collect()
    }

    /// Makes one of a node's operands a tuple of `elements`.
    pub fn set_child_tuple(self, index: u32, elements: &[Option<Value>]) {
        let mut elements: Vec<_> = elements
            .iter()
            .map(|element| element.map_or(ptr::null_mut(), Self::metadata))
            .collect();
        // SAFETY: the context owns the elements and the new tuple.
        let tuple =
            unsafe { LLVMMDNodeInContext2(self.context(), elements.as_mut_ptr(), elements.len()) };
        self.replace_child(index, tuple);
    }

    /// The kinds and nodes that are attached to an instruction, a function or a variable.
    pub fn attachments(self) -> Vec<(u32, Value)> {
        let is_instruction = self.as_instruction().is_some();
        let list = match is_instruction {
            true => LLVMInstructionGetAllMetadataOtherThanDebugLoc,
            false => LLVMGlobalCopyAllMetadata,
        };
        let location = is_instruction.then(|| self.attachment(DEBUG_LOCATION)).flatten();
        let mut all: Vec<_> = location.map(|node| (DEBUG_LOCATION, node)).into_iter().collect();
        let mut count = 0;
        // SAFETY: the context owns the nodes; the entries are ours until they are disposed of.
        unsafe {
            let entries = list(self.raw(), &mut count);
            for index in 0..count as u32 {
                let node = LLVMValueMetadataEntriesGetMetadata(entries, index);
                all.push((LLVMValueMetadataEntriesGetKind(entries, index), self.wrapped(node)));
            }
            LLVMDisposeValueMetadataEntries(entries);
        }
        all
    }

    pub fn detach(self, kind: u32) {
        match self.kind() {
            ValueKind::LLVMInstructionValueKind => self.set_attachment(kind, None),
            _ => self.erase_global_attachment(kind),
        }
    }

    /// The debug records in front of an instruction.
    pub fn records(self) -> impl Iterator<Item = Record> {
        // SAFETY: the instruction owns its records.
        let next = |this: Record| Record::new(unsafe { LLVMGetNextDbgRecord(this.0) });
        chain(Record::new(self.first_record()), next)
    }

    fn wrapped(self, node: LLVMMetadataRef) -> Value {
        // SAFETY: the context owns the node and its wrapper.
        unsafe { LLVMMetadataAsValue(self.context(), node) }.cross()
    }
}

impl Record {
    fn new(raw: LLVMDbgRecordRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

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
    fn new(module: Module, raw: LLVMNamedMDNodeRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self { module, raw })
    }

    pub fn name(self) -> CString {
        // SAFETY: the module owns the list and its name.
        let name = unsafe { copied(|length| LLVMGetNamedMetadataName(self.raw, length)) };
        CString::new(name).unwrap_or_default()
    }

    pub fn nodes(self) -> Vec<Value> {
        let (module, name) = (self.module.raw(), self.name());
        // SAFETY: the module owns the list, and the second call writes as many as the first says.
        unsafe {
            let count = LLVMGetNamedMetadataNumOperands(module, name.as_ptr());
            filled(count, |to: *mut Value| {
                LLVMGetNamedMetadataOperands(module, name.as_ptr(), to.cast())
            })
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
                LLVMAddNamedMetadataOperand(self.module.raw(), name.as_ptr(), node.raw());
            }
        }
    }
}

impl Module {
    methods! {
        pub fn strip_debug_info() -> bool = LLVMStripModuleDebugInfo;
        fn first_list() -> LLVMNamedMDNodeRef = LLVMGetFirstNamedMetadata;
    }

    pub fn named_lists(self) -> impl Iterator<Item = NamedList> {
        chain(NamedList::new(self, self.first_list()), |this| {
            // SAFETY: the module owns its lists.
            NamedList::new(this.module, unsafe { LLVMGetNextNamedMetadata(this.raw) })
        })
    }

    pub fn has_debug_info(self) -> bool {
        self.named_lists().any(|list| list.name().as_c_str() == c"llvm.dbg.cu")
    }

    /// The module flag without which LLVM's readers drop debug info.
    pub fn debug_version_flag(self) -> Option<Value> {
        let flags =
            self.named_lists().find(|list| list.name().as_c_str() == c"llvm.module.flags")?;
        let key = "Debug Info Version";
        // SAFETY: the context copies the string, and owns it and its wrapper.
        let key: Value = unsafe {
            let string = LLVMMDStringInContext2(self.context(), key.as_ptr().cast(), key.len());
            LLVMMetadataAsValue(self.context(), string).cross()
        };
        flags.nodes().into_iter().find(|flag| flag.children().contains(&Some(key)))
    }

    /// Everything that can have attachments.
    pub fn annotated(self) -> impl Iterator<Item = Value> {
        self.functions().chain(self.variables()).chain(self.instructions())
    }

    /// Every node that the module leads to, the nearest first.
    pub fn nodes(self) -> Vec<Value> {
        let attached = self.annotated().flat_map(Value::attachments).map(|(_, node)| node);
        let variables = self.instructions().flat_map(|instruction| {
            let variables = instruction.records().filter_map(Record::variable);
            variables.map(move |variable| instruction.wrapped(variable))
        });
        let roots = self.named_lists().flat_map(NamedList::nodes).chain(attached).chain(variables);
        let mut seen = HashSet::new();
        let mut nodes: Vec<Value> = roots.filter(|&node| seen.insert(node)).collect();
        let mut head = 0;
        while let Some(node) = nodes.get(head) {
            head += 1;
            let children = node.children().into_iter().flatten();
            nodes.extend(children.filter(|&child| child.is_node() && seen.insert(child)));
        }
        nodes
    }
}
