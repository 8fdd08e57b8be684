// What a stock host offers a plugin: extension points, and a look at each pass that runs.
#pragma once

#include "schedule.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint8_t speed_level, size_level;
  /// A ThinOrFullLTOPhase.
  int8_t phase;
} PasslinkPipeline;

/// What a C++ plugin's PreCodeGenCallback takes.
typedef struct PasslinkCodegen PasslinkCodegen;

// plugin.cpp, which also defines passlink_plugin_info for Rust to export.

/// Returns whether the plugin has written the output in the code generator's place.
bool passlink_loadable_cpp_pre_codegen(void *entry, PasslinkCodegen *);

// Written in Rust.

/// The first extension point of a pipeline, and the last.
void passlink_loadable_open(PasslinkSink, PasslinkPipeline);
void passlink_loadable_close(PasslinkSink, PasslinkPipeline);
/// An extension point that tells the phase, which the first may not.
void passlink_loadable_learn(PasslinkPipeline);
/// A module pipeline has named one of our passes.
void passlink_loadable_parsed(PasslinkSink);
/// A pipeline that had no extension point starts to run.
void passlink_loadable_bypassed(LLVMModuleRef);
bool passlink_loadable_pre_codegen(LLVMModuleRef, void *target_machine, PasslinkCodegen *);

#ifdef __cplusplus
}
#endif
