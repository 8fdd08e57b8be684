// What the reducer needs of LLVM and its C API lacks.
#pragma once

#include "bytes.h"
#include "llvm-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

// details.cpp

void passlink_reduce_write(LLVMModuleRef, bool Bitcode, bool UseOrder, PasslinkBuffer *);

bool passlink_reduce_is_dso_local(LLVMValueRef Global);
void passlink_reduce_clear_dso_local(LLVMValueRef Global);
/// Frees a block that only jumps on, if the PHIs behind it allow that.
void passlink_reduce_bypass_block(LLVMValueRef Block);
/// The bits behind `nsw`, `exact`, `inbounds`, the fast-math flags and the like.
unsigned passlink_reduce_flags(LLVMValueRef Instruction);
void passlink_reduce_set_flags(LLVMValueRef Instruction, unsigned Flags);

void passlink_reduce_erase_record(LLVMDbgRecordRef);
void passlink_reduce_clear_named(LLVMNamedMDNodeRef);
void passlink_reduce_erase_named(LLVMNamedMDNodeRef);
bool passlink_reduce_is_node(LLVMValueRef);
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
