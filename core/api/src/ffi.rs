//! The functions of `cpp/api.h`.
//!
//! inkwell's handles are transparent pointers to live IR, so they cross as they are, and a function
//! that asks for nothing more is `safe`. One that takes [`Analyses`] and a block or an instruction
//! needs that to be in a function with a body: `PassContext::analyses_of` sees to it.

use crate::{
    Remark,
    analysis::{custom::Key, memory::RawLocation},
    bytes::{BufferRef, Bytes},
};
use inkwell::{
    basic_block::BasicBlock as Block,
    values::{FunctionValue as Function, GlobalValue, InstructionValue as Instruction, IntValue},
};
use llvm_sys::prelude::{LLVMBuilderRef, LLVMModuleRef, LLVMOperandBundleRef, LLVMValueRef};
use std::{ffi::c_void, ptr::NonNull, slice};

/// The `llvm::FunctionAnalysisManager` of the running pass.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Analyses(pub NonNull<c_void>);

/// `PasslinkList`.
#[repr(C)]
pub struct List<'a, T> {
    vector: &'a mut Vec<T>,
    extend: unsafe extern "C" fn(&mut Vec<T>, *const T, usize),
}

/// Lends C++ a list, and returns the handles that it put there.
pub fn list<T: Copy>(fill: impl FnOnce(List<T>)) -> Vec<T> {
    unsafe extern "C" fn extend<T: Copy>(vector: &mut Vec<T>, handles: *const T, count: usize) {
        // SAFETY: C++ keeps its array, which is never null, until this call returns.
        vector.extend_from_slice(unsafe { slice::from_raw_parts(handles, count) });
    }
    let mut vector = Vec::new();
    fill(List { vector: &mut vector, extend });
    vector
}

#[expect(improper_ctypes, reason = "C++ only hands a list's Vec back to Rust")]
unsafe extern "C" {
    pub fn passlink_name<'a>(value: LLVMValueRef) -> Bytes<'a>;
    pub safe fn passlink_demangle(symbol: Bytes, name: BufferRef);
    pub safe fn passlink_glob_matches(pattern: Bytes, text: Bytes, error: BufferRef) -> bool;
    pub safe fn passlink_annotations(function: Function, annotations: BufferRef);
    pub safe fn passlink_function_instructions<'ir>(of: Function<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_block_instructions<'ir>(of: Block<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_successors<'ir>(of: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_predecessors<'ir>(of: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_has_edge(from: Block, to: Block) -> bool;
    pub safe fn passlink_users<'ir>(of: Instruction<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_call_sites<'ir>(of: Function<'ir>, all: List<Instruction<'ir>>);
    pub fn passlink_call_graph_components(of: LLVMModuleRef, all: List<Option<Function>>);
    pub safe fn passlink_function_of(instruction: Instruction) -> Option<Function>;
    pub safe fn passlink_callee(instruction: Instruction) -> Option<Function>;
    pub safe fn passlink_opcode_name(instruction: Instruction) -> Bytes<'static>;
    pub safe fn passlink_is_naked(function: Function) -> bool;
    pub safe fn passlink_block_start(block: Block) -> Option<Instruction>;
    pub safe fn passlink_may_precede(instruction: Instruction) -> bool;
    pub safe fn passlink_block_exit(block: Block) -> Option<Instruction>;

    pub fn passlink_prepare_builder(
        builder: LLVMBuilderRef,
        anchor: Instruction,
        location: Instruction,
    ) -> LLVMOperandBundleRef;
    pub safe fn passlink_has_effect_between(
        previous: Option<Instruction>,
        anchor: Instruction,
    ) -> bool;
    pub safe fn passlink_split_block(anchor: Instruction) -> Block;
    pub safe fn passlink_split_edge<'ir>(from: Block<'ir>, to: Block<'ir>) -> Option<Block<'ir>>;
    pub safe fn passlink_split_normal_edge(call: Instruction) -> Instruction;
    pub safe fn passlink_add_detour<'ir>(head: Block<'ir>, condition: IntValue)
    -> Instruction<'ir>;
    pub safe fn passlink_may_erase(instruction: Instruction) -> bool;
    pub safe fn passlink_bury<'ir>(
        instruction: Instruction<'ir>,
        graveyard: Option<Block<'ir>>,
    ) -> Block<'ir>;
    pub fn passlink_free_graveyard(graveyard: Block) -> bool;
    pub fn passlink_add_structor(function: Function, priority: u16, constructor: bool);
    pub fn passlink_add_used(module: LLVMModuleRef, globals: *const GlobalValue, count: usize);

    pub safe fn passlink_invalidate(_: Analyses, function: Function, same_blocks: bool);
    pub safe fn passlink_invalidate_in_loop(_: Analyses, function: Function);
    pub safe fn passlink_forget(_: Analyses, instruction: Instruction);
    pub safe fn passlink_add_side_effect(_: Analyses, function: Function, busy: Option<Function>);
    pub safe fn passlink_function_slot(
        _: Analyses,
        key: &'static Key,
        function: Function,
    ) -> NonNull<*const c_void>;
    pub fn passlink_module_slot(
        module_analyses: NonNull<c_void>,
        key: &'static Key,
        module: LLVMModuleRef,
    ) -> NonNull<*const c_void>;

    pub safe fn passlink_dominates(_: Analyses, a: Block, b: Block, post: bool) -> bool;
    pub safe fn passlink_immediate_dominator(_: Analyses, of: Block, post: bool) -> Option<Block>;
    pub safe fn passlink_comes_before(a: Instruction, b: Instruction) -> bool;
    pub safe fn passlink_frequency(_: Analyses, block: Block) -> f64;
    pub safe fn passlink_profile_count(_: Analyses, block: Block, count: &mut u64) -> bool;
    pub safe fn passlink_accessed(instruction: Instruction) -> RawLocation;
    pub safe fn passlink_alias(_: Analyses, of: Function, a: &RawLocation, b: &RawLocation) -> u8;
    pub safe fn passlink_mod_ref(_: Analyses, of: Instruction, location: &RawLocation) -> u8;

    pub fn passlink_loop_header<'ir>(natural_loop: NonNull<c_void>) -> Block<'ir>;
    pub safe fn passlink_loops<'ir>(_: Analyses, of: Function<'ir>, headers: List<Block<'ir>>);
    pub safe fn passlink_loop_of(_: Analyses, block: Block) -> Option<Block>;
    pub safe fn passlink_loop_parent(_: Analyses, header: Block) -> Option<Block>;
    pub safe fn passlink_loop_preheader(_: Analyses, header: Block) -> Option<Block>;
    pub safe fn passlink_loop_blocks<'ir>(_: Analyses, header: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_loop_exits<'ir>(_: Analyses, header: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_trip_count(_: Analyses, header: Block, maximum: bool) -> u32;

    pub fn passlink_remarks_wanted(module: LLVMModuleRef, pass: Bytes) -> bool;
    pub safe fn passlink_remark(
        _: Analyses,
        kind: Remark,
        instruction: Instruction,
        pass: Bytes,
        name: Bytes,
        message: Bytes,
    );
}
