//! The functions of `cpp/api.h`.
//!
//! inkwell's handles are transparent pointers to live IR, so they cross as they are, and a function
//! that asks for nothing more is `safe`. One that takes [`Analyses`] and a block or an instruction
//! needs that to be in a function with a body: `PassContext::analyses_of` sees to it. The edits in
//! `edit/` check what the header asks of their arguments.

use crate::{
    Cost, KnownBits, Remark, Use, Value,
    analysis::{custom::Key, evolution::ScevNode, memory::RawLocation},
    bytes::{BufferRef, Bytes},
    context::RawUnit,
    edit::signature::RawParameter,
    ir::{constant::RawInteger, instruction::Property, source::RawSource},
};
use inkwell::{
    basic_block::BasicBlock as Block,
    values::{FunctionValue as Function, InstructionValue as Instruction, IntValue, PointerValue},
};
use llvm_sys::prelude::{LLVMBuilderRef, LLVMModuleRef, LLVMOperandBundleRef, LLVMTypeRef};
use std::{ffi::c_void, ptr::NonNull, slice};

/// The `llvm::FunctionAnalysisManager` of the running pass.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Analyses(pub NonNull<c_void>);

/// The running pass's graveyard, which its context frees when it returns.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Graveyard(NonNull<c_void>);

/// An `llvm::SCEV`. None is kept beyond one question, so no edit can free it.
#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ScevRef(NonNull<c_void>);

#[repr(C)]
pub struct List<'a, T> {
    vector: &'a mut Vec<T>,
    extend: unsafe extern "C" fn(&mut Vec<T>, *const T, usize),
}
crate::mirrors!(List<'static, u8>, PasslinkList);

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
    pub safe fn passlink_demangle(symbol: Bytes, name: BufferRef);
    pub safe fn passlink_glob_matches(pattern: Bytes, text: Bytes, error: BufferRef) -> bool;
    pub safe fn passlink_annotations(function: Function, annotations: BufferRef);
    pub safe fn passlink_function_instructions<'ir>(of: Function<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_block_instructions<'ir>(of: Block<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_successors<'ir>(of: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_predecessors<'ir>(of: Block<'ir>, all: List<Block<'ir>>);
    pub safe fn passlink_has_edge(from: Block, to: Block) -> bool;
    pub safe fn passlink_call_sites<'ir>(of: Function<'ir>, all: List<Instruction<'ir>>);
    pub fn passlink_call_graph_components(of: LLVMModuleRef, all: List<Option<Function>>);
    pub safe fn passlink_callee(instruction: Instruction) -> Option<Function>;
    pub safe fn passlink_opcode_name(instruction: Instruction) -> Bytes<'static>;
    pub safe fn passlink_is_naked(function: Function) -> bool;
    pub safe fn passlink_block_start(block: Block) -> Option<Instruction>;
    pub safe fn passlink_may_precede(instruction: Instruction) -> bool;
    pub safe fn passlink_block_exit(block: Block) -> Option<Instruction>;
    pub fn passlink_is_elf(module: LLVMModuleRef) -> bool;
    pub safe fn passlink_has_property(instruction: Instruction, property: Property) -> bool;
    pub safe fn passlink_is_free_operand(instruction: Instruction, index: u32) -> bool;

    pub fn passlink_name<'ir>(value: Value<'ir>) -> Bytes<'ir>;
    pub safe fn passlink_print(value: Value, text: BufferRef);
    pub safe fn passlink_kind(value: Value) -> u8;
    pub safe fn passlink_function_of(value: Value) -> Option<Function>;
    pub safe fn passlink_is_erased(value: Value) -> bool;
    pub fn passlink_belongs_to(value: Value, module: LLVMModuleRef) -> bool;
    pub safe fn passlink_users<'ir>(of: Value<'ir>, all: List<Instruction<'ir>>);
    pub safe fn passlink_uses<'ir>(of: Value<'ir>, all: List<Use<'ir>>);
    pub safe fn passlink_is_used(value: Value) -> bool;
    pub safe fn passlink_operand(value: Value, index: u32) -> Option<Value>;
    pub safe fn passlink_is_interposable(value: Value) -> bool;
    pub safe fn passlink_operand_count(value: Value) -> u32;
    pub safe fn passlink_sources<'ir>(of: Value<'ir>, all: List<RawSource<'ir>>);
    pub safe fn passlink_integer(value: Value, number: &mut RawInteger) -> bool;
    pub safe fn passlink_real(value: Value, number: &mut f64) -> bool;
    pub fn passlink_make_integer<'ir>(of: LLVMTypeRef, number: &RawInteger) -> Option<Value<'ir>>;
    pub fn passlink_make_real<'ir>(of: LLVMTypeRef, number: f64) -> Option<Value<'ir>>;
    pub safe fn passlink_constant_bytes(value: Value, bytes: BufferRef) -> bool;
    pub safe fn passlink_string_at(pointer: Value, bytes: BufferRef) -> bool;
    pub safe fn passlink_element(value: Value, index: u32) -> Option<Value>;
    pub safe fn passlink_underlying_object(pointer: Value) -> Value;
    pub fn passlink_build_gep<'ir>(
        builder: LLVMBuilderRef,
        element: LLVMTypeRef,
        pointer: PointerValue<'ir>,
        indices: *const IntValue<'ir>,
        count: usize,
    ) -> Option<PointerValue<'ir>>;
    pub safe fn passlink_attribute_names(owner: Value, place: u32, names: BufferRef);
    pub safe fn passlink_attribute(owner: Value, place: u32, name: Bytes, value: BufferRef)
    -> bool;
    pub safe fn passlink_set_attribute(owner: Value, place: u32, name: Bytes, value: Bytes)
    -> bool;
    pub safe fn passlink_remove_attribute(owner: Value, place: u32, name: Bytes);

    pub safe fn passlink_verify_function(function: Function, error: BufferRef);
    pub fn passlink_verify_module(module: LLVMModuleRef, error: BufferRef);

    pub fn passlink_new_graveyard(_: Analyses, module: LLVMModuleRef) -> Graveyard;
    pub fn passlink_free_graveyard(_: Graveyard) -> bool;
    pub safe fn passlink_may_erase(instruction: Instruction) -> bool;
    pub safe fn passlink_erase(_: Graveyard, instruction: Instruction);
    pub fn passlink_erase_blocks(_: Graveyard, blocks: *const Block, count: usize);
    pub safe fn passlink_erase_definition(_: Graveyard, global: Value);
    pub safe fn passlink_erase_global(_: Graveyard, global: Value);
    pub safe fn passlink_replace_uses(_: Graveyard, value: Value, with: Value);
    pub safe fn passlink_track(value: Value) -> NonNull<c_void>;
    pub fn passlink_tracked<'ir>(tracker: NonNull<c_void>) -> Option<Value<'ir>>;
    pub fn passlink_untrack(tracker: NonNull<c_void>);

    pub fn passlink_prepare_builder(
        builder: LLVMBuilderRef,
        anchor: Instruction,
        location: Instruction,
    ) -> LLVMOperandBundleRef;
    pub safe fn passlink_reaches_beyond_stack(instruction: Instruction) -> bool;
    pub safe fn passlink_is_on_stack(value: Value) -> bool;
    pub safe fn passlink_drop_tail_marks(function: Function);
    pub safe fn passlink_split_block(anchor: Instruction) -> Block;
    pub safe fn passlink_split_edge<'ir>(from: Block<'ir>, to: Block<'ir>) -> Option<Block<'ir>>;
    pub safe fn passlink_split_normal_edge(call: Instruction) -> Instruction;
    pub safe fn passlink_add_detour<'ir>(head: Block<'ir>, condition: IntValue)
    -> Instruction<'ir>;
    pub safe fn passlink_replace_terminator<'ir>(
        _: Graveyard,
        old: Instruction<'ir>,
        phis: List<Instruction<'ir>>,
    );
    pub safe fn passlink_redirect<'ir>(
        from: Block<'ir>,
        old: Block,
        to: Block,
        phis: List<Instruction<'ir>>,
    );
    pub fn passlink_add_phi(block: Block, result: LLVMTypeRef) -> Instruction;
    pub safe fn passlink_set_incoming(phi: Instruction, from: Block, value: Value) -> bool;
    pub safe fn passlink_merge_block(_: Graveyard, block: Block);
    pub safe fn passlink_invoke_to_call(_: Graveyard, invoke: Instruction) -> Instruction;
    pub safe fn passlink_remove_bundle(_: Graveyard, call: Instruction, index: u32) -> Instruction;
    pub safe fn passlink_set_callee(_: Graveyard, call: Instruction, function: Function) -> bool;
    pub safe fn passlink_move(instruction: Instruction, anchor: Instruction);
    pub fn passlink_copy<'ir>(
        of: Instruction<'ir>,
        anchor: Instruction,
        operands: *const Value,
    ) -> Instruction<'ir>;
    pub fn passlink_add_alloca(function: Function, content: LLVMTypeRef) -> PointerValue;
    pub fn passlink_add_structor(function: Value, priority: u16, constructor: bool);
    pub fn passlink_add_used(
        module: LLVMModuleRef,
        globals: *const Value,
        count: usize,
        for_linker: bool,
    );

    pub safe fn passlink_clone_function<'ir>(
        function: Function<'ir>,
        name: Bytes,
        pairs: List<Value<'ir>>,
    ) -> Option<Function<'ir>>;
    pub fn passlink_clone_blocks<'ir>(
        blocks: *const Block<'ir>,
        count: usize,
        pairs: List<Value<'ir>>,
    ) -> bool;
    pub fn passlink_change_signature(
        _: Graveyard,
        function: Function,
        result: LLVMTypeRef,
        parameters: *const RawParameter,
        count: usize,
    ) -> Option<Function>;
    pub safe fn passlink_inline(_: Graveyard, call: Instruction, has_target: bool) -> bool;
    pub fn passlink_outline(_: Graveyard, blocks: *const Block, count: usize) -> Option<Function>;
    pub safe fn passlink_demote(_: Graveyard, instruction: Instruction) -> Option<PointerValue>;
    pub fn passlink_promote(_: Graveyard, allocas: *const Instruction, count: usize);
    pub fn passlink_repair_ssa(definitions: *const Instruction, count: usize);

    pub fn passlink_run_passes(
        _: Graveyard,
        target: *mut c_void,
        function: Function,
        pipeline: Bytes,
        error: BufferRef,
    );
    pub fn passlink_open_unit(module: LLVMModuleRef) -> RawUnit;
    pub fn passlink_clear_analyses(unit: &RawUnit);

    pub safe fn passlink_invalidate(_: Analyses, function: Function, same_blocks: bool);
    pub safe fn passlink_invalidate_in_loop(_: Analyses, function: Function);
    pub safe fn passlink_forget_globals(_: Analyses, any: Function);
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
    pub safe fn passlink_dominated<'ir>(_: Analyses, by: Block<'ir>, all: List<Block<'ir>>);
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

    pub fn passlink_repeated_byte(module: LLVMModuleRef, value: Value) -> Option<IntValue>;
    pub safe fn passlink_known_bits(
        _: Analyses,
        of: Value,
        at: Instruction,
        bits: &mut KnownBits,
    ) -> bool;
    pub safe fn passlink_range(
        _: Analyses,
        of: Value,
        at: Instruction,
        least: &mut RawInteger,
        most: &mut RawInteger,
    ) -> bool;
    pub safe fn passlink_simplify(_: Analyses, instruction: Instruction) -> Option<Value>;
    pub safe fn passlink_is_dead(_: Analyses, instruction: Instruction) -> bool;
    pub safe fn passlink_is_speculatable(_: Analyses, it: Instruction, at: Instruction) -> bool;
    pub fn passlink_constant_offset<'ir>(
        module: LLVMModuleRef,
        pointer: Value<'ir>,
        offset: &mut i64,
    ) -> PointerValue<'ir>;
    pub safe fn passlink_clobber(_: Analyses, instruction: Instruction) -> Option<Value>;
    pub safe fn passlink_memory_inputs<'ir>(_: Analyses, of: Block<'ir>, pairs: List<Value<'ir>>);
    pub safe fn passlink_memory_users<'ir>(_: Analyses, of: Value<'ir>, all: List<Value<'ir>>);
    pub safe fn passlink_cost(_: Analyses, of: Instruction, kind: Cost, cost: &mut i64) -> bool;
    pub safe fn passlink_library_function(_: Analyses, call: Instruction) -> Bytes<'static>;
    pub safe fn passlink_has_library_function(_: Analyses, of: Function, name: Bytes) -> bool;
    pub fn passlink_type_layout(
        module: LLVMModuleRef,
        of: LLVMTypeRef,
        size: &mut u64,
        alignment: &mut u64,
    ) -> bool;

    pub safe fn passlink_scev_of(_: Analyses, function: Function, value: Value) -> Option<ScevRef>;
    pub safe fn passlink_backedge_count(_: Analyses, header: Block) -> Option<ScevRef>;
    pub safe fn passlink_scev_describe<'ir>(_: ScevRef, operands: List<ScevRef>) -> ScevNode<'ir>;
    pub fn passlink_scev_build(
        _: Analyses,
        function: Function,
        node: ScevNode,
        operands: *const ScevRef,
        count: usize,
    ) -> Option<ScevRef>;
    pub safe fn passlink_scev_subtract(
        _: Analyses,
        function: Function,
        _: ScevRef,
        _: ScevRef,
    ) -> Option<ScevRef>;
    pub safe fn passlink_scev_after(_: Analyses, header: Block, _: ScevRef) -> Option<ScevRef>;
    pub safe fn passlink_scev_is_invariant(_: Analyses, header: Block, _: ScevRef) -> bool;
    pub safe fn passlink_scev_is_known(
        _: Analyses,
        at: Instruction,
        predicate: u32,
        _: ScevRef,
        _: ScevRef,
    ) -> bool;
    pub safe fn passlink_scev_expand(_: Analyses, anchor: Instruction, _: ScevRef)
    -> Option<Value>;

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
