// LLVM's drivers have no callbacks for these moments, so the linker's --wrap makes some.
#pragma once

#include "schedule.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What a C++ plugin's PreCodeGenCallback takes.
typedef struct PasslinkCodegen PasslinkCodegen;

// codegen.cpp

/// Returns whether the plugin has written the output in the code generator's place.
bool passlink_cpp_pre_codegen(void *entry, LLVMModuleRef, PasslinkCodegen *);

// command_line.cpp

void passlink_extend_version(PasslinkBytes static_text);
/// Replaces each @FILE by the words in it. Writes each argument and a NUL to `expanded`.
void passlink_expand_response_files(int argc, const char *const *argv, PasslinkBuffer *expanded);

// opt.cpp

int passlink_opt_main(int argc, char **argv);

// Written in Rust.

/// Null stands for a pipeline that is written as text.
void passlink_pipeline_begin(const PasslinkDefaultPipeline *);
void passlink_pipeline_end(PasslinkSink before, PasslinkSink body, PasslinkSink after);
/// Returns whether a plugin has written the output.
bool passlink_pre_codegen(LLVMModuleRef, void *target_machine, PasslinkCodegen *);
void passlink_options_parsing(int argc, const char *const *argv);
void passlink_options_were_reset(void);
/// Ends the job if LLVM's parser could overflow the stack on this pipeline.
void passlink_pipeline_check(PasslinkBytes text);
/// Both take an errno, and return only if LLVM is to report the failure itself.
void passlink_output_not_opened(PasslinkBytes path, int cause);
void passlink_output_not_written(int file, int cause);

typedef enum { PasslinkRead, PasslinkProbe, PasslinkVariable } PasslinkAccess;

/// Whether this thread's accesses count just now.
bool passlink_observe_is_on(void);
void passlink_observe_scope(bool entering);
/// `folder` is a descriptor, or AT_FDCWD.
void passlink_observe_access(PasslinkAccess, int folder, const char *name);
/// Something was printed or written, which a cache hit would leave out.
void passlink_observe_effect(void);
/// Other code runs from here on, whose accesses cannot be seen.
void passlink_observe_blind(void);

#ifdef __cplusplus
}

namespace passlink {

/// If it is set, it gets each module that this thread compiles, its TargetMachine and its
/// raw_pwrite_stream, and returns whether it has written the output in the code generator's place.
extern thread_local bool (*OtherCodeGenerator)(LLVMModuleRef, void *, void *);

/// While one exists, what any thread reads is noted.
struct Observed {
  Observed() { passlink_observe_scope(true); }
  ~Observed() { passlink_observe_scope(false); }
};

} // namespace passlink
#endif
