// What a pass needs and LLVM's C API lacks. src/ffi.rs declares the same for Rust.
#pragma once

#include "bytes.h"
#include "llvm-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A Rust Vec that C++ fills.
typedef struct {
  void *vector;
  void (*extend)(void *vector, const void *items, size_t count);
} PasslinkList;

/// llvm::FunctionAnalysisManager.
typedef struct PasslinkAnalyses *PasslinkAnalysesRef;

/// LLVM's objects for one run of a pass. The last three may be null.
typedef struct {
  LLVMModuleRef module;
  PasslinkAnalysesRef function_analyses;
  void *module_analyses;
  void *natural_loop;
  void *target;
} PasslinkRawUnit;

/// llvm::PassPluginLibraryInfo, which Rust only hands on.
typedef struct {
  uint32_t api_version;
  const char *name, *version;
  const void *register_callbacks, *pre_codegen;
} PasslinkPluginInfo;

// flag.cpp

/// The value of a boolean option that C++ code registered; false if there is none.
bool passlink_llvm_flag(PasslinkBytes name);

// walk.cpp

void passlink_demangle(PasslinkBytes symbol, PasslinkBuffer *name);
/// Writes to `error` if the pattern is malformed.
bool passlink_glob_matches(PasslinkBytes pattern, PasslinkBytes text, PasslinkBuffer *error);
/// Each is followed by a zero byte.
void passlink_annotations(LLVMValueRef function, PasslinkBuffer *annotations);
void passlink_function_instructions(LLVMValueRef function, PasslinkList instructions);
void passlink_block_instructions(LLVMBasicBlockRef block, PasslinkList instructions);
void passlink_successors(LLVMBasicBlockRef block, PasslinkList blocks);
void passlink_predecessors(LLVMBasicBlockRef block, PasslinkList blocks);
bool passlink_has_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
void passlink_call_sites(LLVMValueRef function, PasslinkList instructions);
/// Callees first, with a null after each component.
void passlink_call_graph_components(LLVMModuleRef module, PasslinkList functions);
LLVMValueRef passlink_callee(LLVMValueRef instruction);
PasslinkBytes passlink_opcode_name(LLVMValueRef instruction);
bool passlink_is_elf(LLVMModuleRef module);
bool passlink_is_naked(LLVMValueRef function);
/// The first instruction that code may precede, or null.
LLVMValueRef passlink_block_start(LLVMBasicBlockRef block);
bool passlink_may_precede(LLVMValueRef instruction);
/// The instruction with which the block starts to leave its function, or null.
LLVMValueRef passlink_block_exit(LLVMBasicBlockRef block);

typedef enum {
  PasslinkReadsMemory,
  PasslinkWritesMemory,
  PasslinkHasSideEffects,
  PasslinkAlwaysContinues,
  PasslinkIsPad,
  PasslinkIsPromotable,
} PasslinkProperty;

bool passlink_has_property(LLVMValueRef instruction, PasslinkProperty);
bool passlink_is_free_operand(LLVMValueRef instruction, uint32_t index);

// value.cpp

typedef struct {
  LLVMValueRef user;
  uint32_t index;
} PasslinkUse;

typedef struct {
  PasslinkBytes directory, file, function;
  uint32_t line, column;
} PasslinkSource;

/// An integer of at most 128 bits, extended in both ways.
typedef struct {
  __int128_t with_sign;
  __uint128_t without_sign;
} PasslinkInteger;

PasslinkBytes passlink_name(LLVMValueRef value);
void passlink_print(LLVMValueRef value, PasslinkBuffer *text);
/// Counts in the order of Rust's `Kind`.
uint8_t passlink_kind(LLVMValueRef value);
/// Of an instruction, a block or a parameter. Null once that is erased.
LLVMValueRef passlink_function_of(LLVMValueRef value);
bool passlink_is_erased(LLVMValueRef value);
/// Whether the value is not erased, and it and each global in it are in this module.
bool passlink_belongs_to(LLVMValueRef value, LLVMModuleRef module);
void passlink_users(LLVMValueRef value, PasslinkList instructions);
void passlink_uses(LLVMValueRef value, PasslinkList uses);
bool passlink_is_used(LLVMValueRef value);
LLVMValueRef passlink_operand(LLVMValueRef value, uint32_t index);
bool passlink_is_interposable(LLVMValueRef value);
uint32_t passlink_operand_count(LLVMValueRef value);
/// The innermost first, then each call that it was inlined at.
void passlink_sources(LLVMValueRef value, PasslinkList sources);
bool passlink_integer(LLVMValueRef value, PasslinkInteger *);
bool passlink_real(LLVMValueRef value, double *);
/// These two give null for a type of another kind.
LLVMValueRef passlink_make_integer(LLVMTypeRef, const PasslinkInteger *);
LLVMValueRef passlink_make_real(LLVMTypeRef, double);
/// Of an array of bytes.
bool passlink_constant_bytes(LLVMValueRef value, PasslinkBuffer *bytes);
bool passlink_string_at(LLVMValueRef pointer, PasslinkBuffer *bytes);
LLVMValueRef passlink_element(LLVMValueRef value, uint32_t index);
LLVMValueRef passlink_underlying_object(LLVMValueRef pointer);
/// Null if the indices do not fit the type.
LLVMValueRef passlink_build_gep(LLVMBuilderRef, LLVMTypeRef, LLVMValueRef pointer,
                                const LLVMValueRef *indices, size_t count);

// Of a function or a call. `place` is an LLVMAttributeIndex.

/// Each is followed by a zero byte.
void passlink_attribute_names(LLVMValueRef owner, uint32_t place, PasslinkBuffer *names);
bool passlink_attribute(LLVMValueRef owner, uint32_t place, PasslinkBytes name,
                        PasslinkBuffer *value);
/// False for one of LLVM's own that takes more than its name.
bool passlink_set_attribute(LLVMValueRef owner, uint32_t place, PasslinkBytes name,
                            PasslinkBytes value);
void passlink_remove_attribute(LLVMValueRef owner, uint32_t place, PasslinkBytes name);

// verify.cpp

void passlink_verify_function(LLVMValueRef, PasslinkBuffer *error);
void passlink_verify_module(LLVMModuleRef, PasslinkBuffer *error);

// watch.cpp calls these two, which are written in Rust. A null function stands for any.

void passlink_will_edit(LLVMValueRef function);
void passlink_will_read(LLVMValueRef function);

// graveyard.cpp

/// Keeps what a pass has erased until the pass returns.
typedef struct PasslinkGraveyard *PasslinkGraveyardRef;

PasslinkGraveyardRef passlink_new_graveyard(PasslinkAnalysesRef, LLVMModuleRef);
/// False if something has started to use an erased value again.
bool passlink_free_graveyard(PasslinkGraveyardRef);
bool passlink_may_erase(LLVMValueRef instruction);
/// The instruction has no use. An invoke leaves a jump.
void passlink_erase(PasslinkGraveyardRef, LLVMValueRef instruction);
/// No other block leads to these.
void passlink_erase_blocks(PasslinkGraveyardRef, const LLVMBasicBlockRef *blocks, size_t count);
/// Of a function or a variable.
void passlink_erase_definition(PasslinkGraveyardRef, LLVMValueRef global);
void passlink_erase_global(PasslinkGraveyardRef, LLVMValueRef global);
/// Constants that hold a global change only when the graveyard is freed.
void passlink_replace_uses(PasslinkGraveyardRef, LLVMValueRef value, LLVMValueRef with);

typedef struct PasslinkTracker PasslinkTracker;

PasslinkTracker *passlink_track(LLVMValueRef value);
LLVMValueRef passlink_tracked(PasslinkTracker *);
void passlink_untrack(PasslinkTracker *);

// edit.cpp

/// Sets what code inserted before `anchor` must carry. The caller owns the funclet bundle that
/// comes back, if any, and the builder refers to it.
LLVMOperandBundleRef passlink_prepare_builder(LLVMBuilderRef builder, LLVMValueRef anchor,
                                              LLVMValueRef location);
/// Whether it touches other memory than its function's stack, or has another effect.
bool passlink_reaches_beyond_stack(LLVMValueRef instruction);
/// Whether it may be a pointer that is computed from an alloca or a `byval` parameter.
bool passlink_is_on_stack(LLVMValueRef value);
void passlink_drop_tail_marks(LLVMValueRef function);
LLVMBasicBlockRef passlink_split_block(LLVMValueRef anchor);
/// Null if no block can stand on this edge.
LLVMBasicBlockRef passlink_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
/// Splits the first edge of an invoke or callbr, and no other. Returns the new terminator.
LLVMValueRef passlink_split_normal_edge(LLVMValueRef call);
/// Makes the jump at the end of `head` go through a new block if `condition` holds. Returns that
/// block's terminator.
LLVMValueRef passlink_add_detour(LLVMBasicBlockRef head, LLVMValueRef condition);
/// Takes the terminator that stands just before `old` as the block's own. Lists the PHIs that got
/// a placeholder for a new edge.
void passlink_replace_terminator(PasslinkGraveyardRef, LLVMValueRef old, PasslinkList phis);
void passlink_redirect(LLVMBasicBlockRef from, LLVMBasicBlockRef old, LLVMBasicBlockRef to,
                       PasslinkList phis);
LLVMValueRef passlink_add_phi(LLVMBasicBlockRef block, LLVMTypeRef);
/// False if it is no PHI, or has no such entry.
bool passlink_set_incoming(LLVMValueRef phi, LLVMBasicBlockRef from, LLVMValueRef value);
/// The block has one edge into it, which is a plain jump.
void passlink_merge_block(PasslinkGraveyardRef, LLVMBasicBlockRef block);
LLVMValueRef passlink_invoke_to_call(PasslinkGraveyardRef, LLVMValueRef invoke);
LLVMValueRef passlink_remove_bundle(PasslinkGraveyardRef, LLVMValueRef call, uint32_t index);
/// Returns whether the callee may have an effect that the call was known not to have.
bool passlink_set_callee(PasslinkGraveyardRef, LLVMValueRef call, LLVMValueRef function);
void passlink_move(LLVMValueRef instruction, LLVMValueRef anchor);
/// `operands` is null, or has one for each of the instruction's.
LLVMValueRef passlink_copy(LLVMValueRef instruction, LLVMValueRef anchor,
                           const LLVMValueRef *operands);
LLVMValueRef passlink_add_alloca(LLVMValueRef function, LLVMTypeRef);
void passlink_add_structor(LLVMValueRef function, uint16_t priority, bool constructor);
void passlink_add_used(LLVMModuleRef module, const LLVMValueRef *globals, size_t count,
                       bool for_linker);

// transform.cpp. Each function that refuses returns null or false, and has changed nothing.

/// Lists each original and then its copy, in turn.
LLVMValueRef passlink_clone_function(LLVMValueRef function, PasslinkBytes name, PasslinkList pairs);
bool passlink_clone_blocks(const LLVMBasicBlockRef *blocks, size_t count, PasslinkList pairs);

/// A new parameter of this type or, if that is null, the one with this index.
typedef struct {
  LLVMTypeRef added;
  uint32_t kept;
} PasslinkParameter;

/// A null result is the old one.
LLVMValueRef passlink_change_signature(PasslinkGraveyardRef, LLVMValueRef function,
                                       LLVMTypeRef result, const PasslinkParameter *, size_t count);
bool passlink_inline(PasslinkGraveyardRef, LLVMValueRef call, bool has_target);
LLVMValueRef passlink_outline(PasslinkGraveyardRef, const LLVMBasicBlockRef *blocks, size_t count);
LLVMValueRef passlink_demote(PasslinkGraveyardRef, LLVMValueRef instruction);
void passlink_promote(PasslinkGraveyardRef, const LLVMValueRef *allocas, size_t count);
void passlink_repair_ssa(const LLVMValueRef *definitions, size_t count);

// pipeline.cpp

/// `target` may be null.
void passlink_run_passes(PasslinkGraveyardRef, void *target, LLVMValueRef function,
                         PasslinkBytes pipeline, PasslinkBuffer *error);
/// Analysis managers for a module that is in no pipeline. They are never freed.
PasslinkRawUnit passlink_open_unit(LLVMModuleRef module);
void passlink_clear_analyses(const PasslinkRawUnit *);

// analysis.cpp

/// `size` is UINT64_MAX if unknown. `access`, if not null, has the alias metadata.
typedef struct {
  LLVMValueRef pointer;
  uint64_t size;
  LLVMValueRef access;
} PasslinkLocation;

/// Identifies an analysis written in Rust by its address.
typedef struct {
  PasslinkBytes name;
  void (*drop)(const void *result);
} PasslinkAnalysisKey;

void passlink_invalidate(PasslinkAnalysesRef, LLVMValueRef function, bool same_blocks);
/// As passlink_invalidate, keeping alive what a running loop pass manager refers to.
void passlink_invalidate_in_loop(PasslinkAnalysesRef, LLVMValueRef function);
/// Drops what alias analysis knows about the variables of this function's module.
void passlink_forget_globals(PasslinkAnalysesRef, LLVMValueRef function);
/// Drops the attributes and analyses that deny a side effect of `function`, in its callers too.
/// The analyses of `busy`, which may be null, stay.
void passlink_add_side_effect(PasslinkAnalysesRef, LLVMValueRef function, LLVMValueRef busy);
/// Where the manager keeps a result, null at first, until it invalidates the unit.
const void **passlink_function_slot(PasslinkAnalysesRef, const PasslinkAnalysisKey *key,
                                    LLVMValueRef function);
const void **passlink_module_slot(void *module_analyses, const PasslinkAnalysisKey *key,
                                  LLVMModuleRef module);

bool passlink_dominates(PasslinkAnalysesRef, LLVMBasicBlockRef a, LLVMBasicBlockRef b, bool post);
LLVMBasicBlockRef passlink_immediate_dominator(PasslinkAnalysesRef, LLVMBasicBlockRef, bool post);
void passlink_dominated(PasslinkAnalysesRef, LLVMBasicBlockRef by, PasslinkList blocks);
bool passlink_comes_before(LLVMValueRef a, LLVMValueRef b);
double passlink_frequency(PasslinkAnalysesRef, LLVMBasicBlockRef block);
bool passlink_profile_count(PasslinkAnalysesRef, LLVMBasicBlockRef block, uint64_t *count);
/// With a null pointer if the instruction is no simple access.
PasslinkLocation passlink_accessed(LLVMValueRef instruction);
/// llvm::AliasResult::Kind.
uint8_t passlink_alias(PasslinkAnalysesRef, LLVMValueRef function, const PasslinkLocation *a,
                       const PasslinkLocation *b);
/// llvm::ModRefInfo.
uint8_t passlink_mod_ref(PasslinkAnalysesRef, LLVMValueRef instruction,
                         const PasslinkLocation *location);

// A loop is known by its header.
LLVMBasicBlockRef passlink_loop_header(void *loop);
void passlink_loops(PasslinkAnalysesRef, LLVMValueRef function, PasslinkList headers);
LLVMBasicBlockRef passlink_loop_of(PasslinkAnalysesRef, LLVMBasicBlockRef block);
LLVMBasicBlockRef passlink_loop_parent(PasslinkAnalysesRef, LLVMBasicBlockRef header);
LLVMBasicBlockRef passlink_loop_preheader(PasslinkAnalysesRef, LLVMBasicBlockRef header);
void passlink_loop_blocks(PasslinkAnalysesRef, LLVMBasicBlockRef header, PasslinkList blocks);
void passlink_loop_exits(PasslinkAnalysesRef, LLVMBasicBlockRef header, PasslinkList blocks);
/// Zero if unknown.
uint32_t passlink_trip_count(PasslinkAnalysesRef, LLVMBasicBlockRef header, bool maximum);

typedef enum { PasslinkPassed, PasslinkMissed, PasslinkAnalysis } PasslinkRemarkKind;

bool passlink_remarks_wanted(LLVMModuleRef module, PasslinkBytes pass);
void passlink_remark(PasslinkAnalysesRef, PasslinkRemarkKind kind, LLVMValueRef instruction,
                     PasslinkBytes pass, PasslinkBytes name, PasslinkBytes message);

// facts.cpp

typedef struct {
  __uint128_t zeros, ones;
} PasslinkKnownBits;

LLVMValueRef passlink_repeated_byte(LLVMModuleRef, LLVMValueRef value);
bool passlink_known_bits(PasslinkAnalysesRef, LLVMValueRef value, LLVMValueRef at,
                         PasslinkKnownBits *);
bool passlink_range(PasslinkAnalysesRef, LLVMValueRef value, LLVMValueRef at,
                    PasslinkInteger *least, PasslinkInteger *most);
LLVMValueRef passlink_simplify(PasslinkAnalysesRef, LLVMValueRef instruction);
bool passlink_is_dead(PasslinkAnalysesRef, LLVMValueRef instruction);
bool passlink_is_speculatable(PasslinkAnalysesRef, LLVMValueRef instruction, LLVMValueRef at);
/// Returns the base.
LLVMValueRef passlink_constant_offset(LLVMModuleRef, LLVMValueRef pointer, int64_t *offset);

// An access of MemorySSA is known by its instruction or block. The function stands for its entry.
LLVMValueRef passlink_clobber(PasslinkAnalysesRef, LLVMValueRef instruction);
/// Lists each predecessor and then its access, in turn.
void passlink_memory_inputs(PasslinkAnalysesRef, LLVMBasicBlockRef block, PasslinkList pairs);
void passlink_memory_users(PasslinkAnalysesRef, LLVMValueRef access, PasslinkList accesses);

typedef enum { PasslinkThroughput, PasslinkLatency, PasslinkSize } PasslinkCost;

bool passlink_cost(PasslinkAnalysesRef, LLVMValueRef instruction, PasslinkCost, int64_t *cost);
PasslinkBytes passlink_library_function(PasslinkAnalysesRef, LLVMValueRef call);
bool passlink_has_library_function(PasslinkAnalysesRef, LLVMValueRef function, PasslinkBytes name);
/// False for a type with no size that is known before the program runs.
bool passlink_type_layout(LLVMModuleRef, LLVMTypeRef, uint64_t *size, uint64_t *alignment);

// evolution.cpp

/// llvm::SCEV, which lives until the next edit. Null where LLVM could not compute one.
typedef const struct PasslinkScev *PasslinkScevRef;

/// One node, apart from its operands.
typedef struct {
  /// Counts in the order of Rust's `ScevKind`.
  uint8_t kind;
  bool no_unsigned_wrap, no_signed_wrap;
  LLVMTypeRef result;
  /// The constant, the unknown value or the header of a recurrence's loop.
  LLVMValueRef subject;
} PasslinkScevNode;

PasslinkScevRef passlink_scev_of(PasslinkAnalysesRef, LLVMValueRef function, LLVMValueRef value);
PasslinkScevRef passlink_backedge_count(PasslinkAnalysesRef, LLVMBasicBlockRef header);
PasslinkScevNode passlink_scev_describe(PasslinkScevRef, PasslinkList operands);
/// Null if the operands do not fit the node.
PasslinkScevRef passlink_scev_build(PasslinkAnalysesRef, LLVMValueRef function, PasslinkScevNode,
                                    const PasslinkScevRef *operands, size_t count);
PasslinkScevRef passlink_scev_subtract(PasslinkAnalysesRef, LLVMValueRef function, PasslinkScevRef,
                                       PasslinkScevRef);
PasslinkScevRef passlink_scev_after(PasslinkAnalysesRef, LLVMBasicBlockRef header, PasslinkScevRef);
bool passlink_scev_is_invariant(PasslinkAnalysesRef, LLVMBasicBlockRef header, PasslinkScevRef);
/// `predicate` is an LLVMIntPredicate.
bool passlink_scev_is_known(PasslinkAnalysesRef, LLVMValueRef at, uint32_t predicate,
                            PasslinkScevRef, PasslinkScevRef);
/// Null if that is not safe.
LLVMValueRef passlink_scev_expand(PasslinkAnalysesRef, LLVMValueRef anchor, PasslinkScevRef);

#ifdef __cplusplus
}

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"

namespace passlink {
template <typename Range> void extend(PasslinkList List, Range &&Handles) {
  llvm::SmallVector<const void *, 16> Copy(Handles.begin(), Handles.end());
  List.extend(List.vector, Copy.data(), Copy.size());
}

template <typename Item> void push(PasslinkList List, const Item &One) {
  List.extend(List.vector, &One, 1);
}

/// A C array of handles, as the C++ class that they have.
template <typename Class, typename Handle>
llvm::ArrayRef<Class *> unwrapAll(const Handle *Handles, size_t Count) {
  return {reinterpret_cast<Class *const *>(Handles), Count};
}

/// Of at most 128 bits.
inline PasslinkInteger integer(const llvm::APInt &Number) {
  auto Bits = [](const llvm::APInt &Wide) {
    return __uint128_t(Wide.getRawData()[1]) << 64 | Wide.getRawData()[0];
  };
  return {__int128_t(Bits(Number.sext(128))), Bits(Number.zext(128))};
}
} // namespace passlink
#endif
