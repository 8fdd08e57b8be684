// What the partitioned backend of full LTO needs from LLVM.
#pragma once

#include "host.h"

#ifdef __cplusplus
extern "C" {
#endif

// full.cpp: the one link of this process.

typedef struct {
  /// Whether the link is to show its steps, or to write files that belong to one task each.
  bool observed;
  bool relocatable, emulated_tls, custom_pipeline, reads_profile, loads_plugins;
  /// Whether thin modules wait for what the merged module's pipeline finds out about types.
  bool exports_types;
  /// 0 if the user has set no limit.
  unsigned threads;
} PasslinkFullFacts;

PasslinkFullFacts passlink_full_facts(void);
/// The names of all of LLVM's options that were given, each with a NUL behind it.
void passlink_full_given_options(PasslinkBuffer *);
/// The linker's words for LLVM, each with a NUL behind it.
void passlink_full_llvm_arguments(PasslinkBuffer *);
/// All settings that can change the code.
void passlink_full_describe(PasslinkBuffer *);

typedef struct {
  bool verify_before, verify_after;
  /// Whether to generate code.
  bool compile;
} PasslinkRun;

/// Calls `body(context)`, inside which passlink_full_run stands in for LLVM's backend.
void passlink_full_take_over(void (*body)(void *), void *context);
/// Runs LLVM's backend on the merged module, or on a loaded one. Any thread may call it.
void passlink_full_run(LLVMModuleRef, PasslinkRun, PasslinkBuffer *object, PasslinkBuffer *error);
/// How many diagnostics LLVM has given on this thread.
size_t passlink_full_diagnostics(void);
/// Hands the linker the object of one partition.
void passlink_full_emit(size_t partition, PasslinkBytes object, PasslinkBuffer *error);

/// Sets the size of the object's hidden symbols with this suffix to 0.
void passlink_full_clear_sizes(char *object, size_t size, PasslinkBytes suffix);

/// Reads bitcode into a context of its own, which passlink_full_unload frees as well.
LLVMModuleRef passlink_full_load(PasslinkBytes bitcode, PasslinkBuffer *error);
void passlink_full_unload(LLVMModuleRef);
/// Links the partitions into the module, and removes their aliases with this suffix.
void passlink_full_join(LLVMModuleRef, const PasslinkBytes *partitions, size_t count,
                        PasslinkBytes suffix, PasslinkBuffer *error);

// survey.cpp and extract.cpp

typedef struct PasslinkSplitter PasslinkSplitter;

/// Numbers of globals, which are counted in the order in which passlink_split_note hears of them.
typedef struct {
  const uint32_t *data;
  size_t size;
} PasslinkNumbers;

/// A function, variable, alias or ifunc. Rust's `Traits` says what the flags mean.
typedef struct {
  PasslinkBytes name, data, assembly;
  PasslinkNumbers uses, ties;
  size_t instructions, size;
  bool function, defined, local, private_, binds_locally, used, in_comdat, ordered, copyable,
      shareable, indivisible;
} PasslinkGlobal;

typedef struct {
  PasslinkBytes name;
  /// The name by which other partitions know it. Empty if they do not.
  PasslinkBytes export_name;
} PasslinkNames;

typedef struct {
  PasslinkNumbers owned, copied, imported;
  bool first;
} PasslinkPartition;

typedef struct {
  PasslinkBytes assembly;
  /// Whether it is ELF for x86 or AArch64, with native thread-local storage.
  bool known_target;
  bool has_debug_info, has_debug_types, has_debug_macros, eliminates_virtual_functions;
} PasslinkModuleFacts;

PasslinkModuleFacts passlink_split_module_facts(LLVMModuleRef);
size_t passlink_split_instructions(LLVMModuleRef);
void passlink_split_write(LLVMModuleRef, PasslinkBuffer *bitcode);
/// Calls passlink_split_note for each global, and changes nothing.
PasslinkSplitter *passlink_split_survey(LLVMModuleRef, void *listener);
bool passlink_split_is_library_function(PasslinkSplitter *, PasslinkBytes name);
/// Takes names for all globals. From here on the module is good for passlink_split_extract only.
void passlink_split_prepare(PasslinkSplitter *, const PasslinkNames *);
/// Moves the partition's definitions out of the module.
void passlink_split_extract(PasslinkSplitter *, PasslinkPartition, PasslinkBuffer *bitcode);
void passlink_split_free(PasslinkSplitter *);

// Written in Rust.

void passlink_split_note(void *listener, const PasslinkGlobal *);
/// Whether the link is ours to cache and to split, and how many more tasks that may take.
bool passlink_full_plan(unsigned *more_tasks);
/// Returns whether there is a cache for a link that has none.
bool passlink_full_default_cache(PasslinkBytes *static_folder, PasslinkBytes *static_policy);
/// Returns whether the cache held all of the link's objects. `inputs` is empty with thin modules.
bool passlink_full_begin(PasslinkBytes cache_folder, PasslinkBytes inputs);

#ifdef __cplusplus
}
#endif
