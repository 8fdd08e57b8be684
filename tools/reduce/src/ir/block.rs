//! Basic blocks and the edges between them.

use super::{Builder, Opcode, Value, ffi::*, value::chain};
use std::collections::{HashMap, hash_map::Entry};

impl Value {
    methods! {
        pub fn function_of_block() -> Value = LLVMGetBasicBlockParent;
        pub fn terminator() -> Value = LLVMGetBasicBlockTerminator;
        /// Merges a block into its only predecessor, or an empty one into its only successor.
        pub fn merge_block() = passlink_reduce_merge_block;
        fn first_instruction() -> Option<Value> = LLVMGetFirstInstruction;
        fn forget_edge(predecessor: Value) = passlink_reduce_forget_edge;
        fn successor_count() -> u32 = LLVMGetNumSuccessors;
        fn successor(index: u32) -> Value = LLVMGetSuccessor;
        fn case_value(index: u32) -> Value = LLVMGetSwitchCaseValue;
        fn add_case(value: Value, block: Value) = LLVMAddCase;
        fn add_destination(block: Value) = LLVMAddDestination;
        fn invoke_to_call() = passlink_reduce_invoke_to_call;
    }

    pub fn instructions(self) -> impl Iterator<Item = Value> {
        chain(self.first_instruction(), Self::next_instruction)
    }

    /// One entry for each edge that leaves a block.
    pub fn successors(self) -> Vec<Value> {
        let terminator = self.terminator();
        (0..terminator.successor_count()).map(|index| terminator.successor(index)).collect()
    }

    /// The successors that [`Self::retain_successors`] cannot drop one by one.
    pub fn fixed_successors(self) -> Vec<Value> {
        match self.terminator().opcode() {
            Opcode::LLVMBr | Opcode::LLVMSwitch | Opcode::LLVMIndirectBr => Vec::new(),
            Opcode::LLVMInvoke => vec![self.terminator().successor(0)],
            _ => self.successors(),
        }
    }

    /// Drops the edges to the blocks that `keep` refuses. A block that is left with none returns.
    pub fn retain_successors(self, keep: impl Fn(Value) -> bool) {
        let (old, successors) = (self.terminator(), self.successors());
        let mut kept: Vec<_> = (0..).zip(successors.clone()).filter(|edge| keep(edge.1)).collect();
        if !kept.is_empty() && kept.len() == successors.len() {
            return;
        }
        if old.opcode() == Opcode::LLVMInvoke {
            old.invoke_to_call();
            return self.retain_successors(keep);
        }
        successors.iter().filter(|&&to| !keep(to)).for_each(|to| to.forget_edge(self));
        let builder = Builder::before(old);
        match (kept.len(), old.opcode()) {
            (0, _) => builder.return_blank(self.function_of_block()),
            (1, _) => builder.branch(kept[0].1),
            (_, Opcode::LLVMSwitch) => {
                let switch = builder.switch(old.operand(0), kept.remove(0).1);
                kept.into_iter().for_each(|(index, to)| switch.add_case(old.case_value(index), to));
            }
            _ => {
                let branch = builder.indirect_branch(old.operand(0));
                kept.into_iter().for_each(|(_, to)| branch.add_destination(to));
            }
        }
        old.erase();
    }

    /// Each block that a function's entry leads to, with the one before it on a shortest path.
    pub fn reachable_blocks(self) -> HashMap<Value, Option<Value>> {
        let mut queue: Vec<Value> = self.entry().into_iter().collect();
        let mut reached: HashMap<_, _> = queue.iter().map(|&entry| (entry, None)).collect();
        let mut head = 0;
        while let Some(&block) = queue.get(head) {
            head += 1;
            for successor in block.successors() {
                if let Entry::Vacant(entry) = reached.entry(successor) {
                    entry.insert(Some(block));
                    queue.push(successor);
                }
            }
        }
        reached
    }

    pub fn unreachable_blocks(self) -> Vec<Value> {
        let reachable = self.reachable_blocks();
        self.blocks().filter(|block| !reachable.contains_key(block)).collect()
    }

    /// Erases blocks that no other block leads to.
    pub fn erase_blocks(blocks: &[Value]) {
        // SAFETY: their function owns the blocks, and the list is only read during the call.
        unsafe { passlink_reduce_delete_blocks(blocks.as_ptr().cast(), blocks.len()) }
    }
}
