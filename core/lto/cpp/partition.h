// What partitioned full LTO needs from LLVM. src/partition/ has the same structs, with what each
// field means.
#pragma once

#include "host.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Globals by their places in the survey.
typedef struct {
  const uint32_t *data;
  size_t size;
} PasslinkNumbers;

// survey.cpp

typedef struct PasslinkSurvey PasslinkSurvey;

typedef struct {
  size_t size;
  bool function, alias, constant, defined, emitted, listed, unwinds;
} PasslinkGlobalFacts;

typedef struct {
  /// Each of the traits ends in a NUL.
  PasslinkBytes symbol, section, assembly, traits;
  PasslinkNumbers uses, labels, bases;
  PasslinkGlobalFacts is;
} PasslinkGlobal;

size_t passlink_survey_instructions(LLVMModuleRef);
/// Calls passlink_survey_note for each global, the functions first, and changes nothing.
PasslinkSurvey *passlink_survey(LLVMModuleRef, void *listener, PasslinkBuffer *module_traits);
void passlink_survey_free(PasslinkSurvey *);

// loan.cpp

/// What ties a partition's bitcode to the module that it came from.
typedef struct PasslinkLoan PasslinkLoan;

typedef struct {
  PasslinkNumbers owned, extra;
} PasslinkPartition;

/// Each suffix ends in a NUL.
void passlink_loan_suffixes(const PasslinkLoan *, PasslinkBuffer *);
PasslinkNumbers passlink_loan_units(const PasslinkLoan *);
PasslinkNumbers passlink_loan_classes(const PasslinkLoan *);
void passlink_loan_free(PasslinkLoan *);

// optimize.cpp

/// The main function passes of the merged module's pipeline, which are about to run.
typedef struct PasslinkOptimizer PasslinkOptimizer;

/// Whether all that LLVM knows about the function can go with it.
bool passlink_optimizer_can_lend(PasslinkOptimizer *, PasslinkSurvey *, uint32_t function);
PasslinkLoan *passlink_optimizer_lend(PasslinkOptimizer *, PasslinkSurvey *, PasslinkPartition,
                                      PasslinkBuffer *bitcode);
/// Writes nothing if the passes did more than can be brought back. Any thread may call it.
void passlink_optimizer_run(PasslinkBytes bitcode, PasslinkBuffer *optimized);
void passlink_optimizer_run_in_place(PasslinkOptimizer *, PasslinkSurvey *, uint32_t function);

// restore.cpp

typedef struct PasslinkRestorer PasslinkRestorer;

PasslinkRestorer *passlink_restorer_open(PasslinkOptimizer *, const PasslinkLoan *,
                                         PasslinkBytes optimized);
/// Comes to the partition's next function, and returns whether that has taken its new body.
bool passlink_restorer_next(PasslinkRestorer *);
void passlink_restorer_close(PasslinkRestorer *);

// compile.cpp

PasslinkLoan *passlink_compiler_lend(PasslinkSurvey *, PasslinkPartition, bool first,
                                     PasslinkBuffer *bitcode);
/// Writes the symbols that the code generator has declared, each with a NUL behind it. Any thread
/// may call it.
void passlink_compiler_run(void *target_machine, PasslinkBytes bitcode, PasslinkBuffer *object,
                           PasslinkBuffer *declared, PasslinkBuffer *error);
void passlink_compiler_emit(void *output, PasslinkBytes object);

// Written in Rust.

typedef struct {
  PasslinkBytes order, last_frame, suffix, node, callee;
} PasslinkMarks;

PasslinkMarks passlink_partition_marks(void);
void passlink_survey_note(void *listener, const PasslinkGlobal *);
/// Whether the next two are to be asked about the merged module.
bool passlink_partition_is_wanted(LLVMModuleRef);
/// Returns false to leave the passes to LLVM.
bool passlink_partition_optimize(PasslinkOptimizer *, LLVMModuleRef);
/// Returns false to leave the module to LLVM's code generator.
bool passlink_partition_compile(LLVMModuleRef, void *target_machine, void *output);

#ifdef __cplusplus
}
#endif
