// What a pass needs and LLVM's C API lacks. src/ffi.rs declares the same for Rust.
#pragma once

#include "bytes.h"
#include "llvm-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

/// A Rust Vec of values or blocks that C++ fills.
typedef struct {
  void *vector;
  void (*extend)(void *vector, const void *handles, size_t count);
} PasslinkList;

// flag.cpp

/// The value of a boolean option that C++ code registered; false if there is none.
bool passlink_llvm_flag(PasslinkBytes name);

// walk.cpp

PasslinkBytes passlink_name(LLVMValueRef value);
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
void passlink_users(LLVMValueRef instruction, PasslinkList instructions);
void passlink_call_sites(LLVMValueRef function, PasslinkList instructions);
/// Callees first, with a null after each component.
void passlink_call_graph_components(LLVMModuleRef module, PasslinkList functions);
/// Null once the instruction is erased.
LLVMValueRef passlink_function_of(LLVMValueRef instruction);
LLVMValueRef passlink_callee(LLVMValueRef instruction);
PasslinkBytes passlink_opcode_name(LLVMValueRef instruction);
bool passlink_is_naked(LLVMValueRef function);
/// The first instruction that code may precede, or null.
LLVMValueRef passlink_block_start(LLVMBasicBlockRef block);
bool passlink_may_precede(LLVMValueRef instruction);
/// The instruction with which the block starts to leave its function, or null.
LLVMValueRef passlink_block_exit(LLVMBasicBlockRef block);

// edit.cpp

/// Sets what code inserted before `anchor` must carry. The caller owns the funclet bundle that
/// comes back, if any, and the builder refers to it.
LLVMOperandBundleRef passlink_prepare_builder(LLVMBuilderRef builder, LLVMValueRef anchor,
                                              LLVMValueRef location);
/// Whether the code between the two reaches beyond its function's stack. `previous` may be null.
bool passlink_has_effect_between(LLVMValueRef previous, LLVMValueRef anchor);
LLVMBasicBlockRef passlink_split_block(LLVMValueRef anchor);
/// Null if no block can stand on this edge.
LLVMBasicBlockRef passlink_split_edge(LLVMBasicBlockRef from, LLVMBasicBlockRef to);
/// Splits the first edge of an invoke or callbr, and no other. Returns the new terminator.
LLVMValueRef passlink_split_normal_edge(LLVMValueRef call);
/// Makes the jump at the end of `head` go through a new block if `condition` holds. Returns that
/// block's terminator.
LLVMValueRef passlink_add_detour(LLVMBasicBlockRef head, LLVMValueRef condition);
bool passlink_may_erase(LLVMValueRef instruction);
/// Moves an unused instruction to `graveyard`, a block of no function that is made if null.
LLVMBasicBlockRef passlink_bury(LLVMValueRef instruction, LLVMBasicBlockRef graveyard);
/// Frees the block. False if something has started to use one of its instructions again.
bool passlink_free_graveyard(LLVMBasicBlockRef graveyard);
void passlink_add_structor(LLVMValueRef function, uint16_t priority, bool constructor);
void passlink_add_used(LLVMModuleRef module, const LLVMValueRef *globals, size_t count);

// analysis.cpp

/// llvm::FunctionAnalysisManager.
typedef struct PasslinkAnalyses *PasslinkAnalysesRef;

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
/// Tells the analyses that outlive an edit that the instruction is about to go.
void passlink_forget(PasslinkAnalysesRef, LLVMValueRef instruction);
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

#ifdef __cplusplus
}

#include "llvm/ADT/ArrayRef.h"

namespace passlink {
template <typename Range> void extend(PasslinkList List, Range &&Handles) {
  llvm::SmallVector<const void *, 16> Copy(Handles.begin(), Handles.end());
  List.extend(List.vector, Copy.data(), Copy.size());
}
} // namespace passlink
#endif
