// What the reducer needs of LLVM and its C API lacks.
#pragma once

#include "bytes.h"
#include "llvm-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

// ir.cpp

/// Holds a value until it is deleted, and follows it when it is rebuilt.
typedef struct PasslinkReduceAnchor PasslinkReduceAnchor;
PasslinkReduceAnchor *passlink_reduce_anchor(LLVMValueRef);
LLVMValueRef passlink_reduce_anchored(PasslinkReduceAnchor *);
void passlink_reduce_release(PasslinkReduceAnchor *);

void passlink_reduce_write(LLVMModuleRef, bool Bitcode, bool UseOrder, PasslinkBuffer *);

bool passlink_reduce_is_unused(LLVMValueRef Global);
void passlink_reduce_erase_global(LLVMValueRef Global);
void passlink_reduce_delete_body(LLVMValueRef Function);
bool passlink_reduce_is_dso_local(LLVMValueRef Global);
void passlink_reduce_clear_dso_local(LLVMValueRef Global);
/// Rebuilds a function and its direct calls with another result, with the parameters whose `Keep`
/// is set, and with more parameters after those. Zero stands in for whatever is missing.
LLVMValueRef passlink_reduce_reshape(LLVMValueRef Function, LLVMTypeRef Result, const bool *Keep,
                                     const LLVMTypeRef *More, size_t MoreCount);

/// Takes one edge from `Predecessor` out of the block's phis.
void passlink_reduce_forget_edge(LLVMValueRef Block, LLVMValueRef Predecessor);
/// No other block may lead to these.
void passlink_reduce_delete_blocks(const LLVMValueRef *Blocks, size_t Count);
/// Merges a block into its only predecessor, or an empty one into its only successor.
void passlink_reduce_merge_block(LLVMValueRef Block);

void passlink_reduce_invoke_to_call(LLVMValueRef Invoke);
void passlink_reduce_inline(LLVMValueRef Call);
void passlink_reduce_drop_bundle(LLVMValueRef Call, unsigned Index);
LLVMValueRef passlink_reduce_simplified(LLVMValueRef Instruction);
void passlink_reduce_promote(LLVMValueRef Alloca);
bool passlink_reduce_operand_is_free(LLVMValueRef Instruction, unsigned Index);
void passlink_reduce_move_before(LLVMValueRef Instruction, LLVMValueRef Next);
/// The bits behind `nsw`, `exact`, `inbounds`, the fast-math flags and the like.
unsigned passlink_reduce_flags(LLVMValueRef Instruction);
void passlink_reduce_set_flags(LLVMValueRef Instruction, unsigned Flags);

void passlink_reduce_erase_record(LLVMDbgRecordRef);
void passlink_reduce_clear_named(LLVMNamedMDNodeRef);
void passlink_reduce_erase_named(LLVMNamedMDNodeRef);
bool passlink_reduce_is_tuple(LLVMValueRef Node);
bool passlink_reduce_is_distinct(LLVMValueRef Node);

// opt.cpp

/// Defined in Rust. `opt` calls it before its pipeline, which it runs only if this returns.
void passlink_reduce_opt_is_ready(LLVMModuleRef, PasslinkBytes Pipeline);

typedef struct {
  PasslinkBytes pipeline;
  bool write_output;
  /// Prints the pipeline on stdout in place of running it.
  bool print_pipeline;
  /// Gets the name of the pass's class, and its function if it has one.
  void (*before_pass)(void *Observer, PasslinkBytes Class, LLVMValueRef Function);
  void *observer;
} PasslinkReduceRun;

/// Runs a pipeline as `opt` was about to run its own.
bool passlink_reduce_run(LLVMModuleRef, const PasslinkReduceRun *);
/// During a run: what a class is called in pipelines, if it has said so.
void passlink_reduce_pass_name(PasslinkBytes Class, PasslinkBuffer *Name);
/// Builds the target's description of a function, which forked processes then share.
void passlink_reduce_prepare_target(LLVMValueRef Function);

// jit.cpp

/// Sets up this process's JIT.
void passlink_reduce_jit_start(PasslinkBuffer *Complaint);
/// Compiles the module without optimization, which consumes it.
void passlink_reduce_jit_add(LLVMModuleRef, PasslinkBuffer *Complaint);
void *passlink_reduce_jit_find(PasslinkBytes Symbol, PasslinkBuffer *Complaint);
void passlink_reduce_jit_construct(PasslinkBuffer *Complaint);
void passlink_reduce_jit_destruct(PasslinkBuffer *Complaint);

#ifdef __cplusplus
}
#endif
