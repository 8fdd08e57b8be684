// LLVM's C API has no PassBuilder, no extension points and no way to write a pass.
#pragma once

#include "api.h"

#ifdef __cplusplus
extern "C" {
#endif

// These mirror the enums of the same names in the passlink crate.
typedef uint8_t PasslinkUnit;
enum { PasslinkLoop, PasslinkFunction, PasslinkCgscc, PasslinkModule };
typedef uint8_t PasslinkChanged;
enum { PasslinkNothing, PasslinkInstructions, PasslinkAnything };

/// A pass manager for `unit` that a PassBuilder is filling.
typedef struct {
  void *builder;
  void *passes;
  PasslinkUnit unit;
} PasslinkSink;

typedef struct {
  /// A ThinOrFullLTOPhase.
  int8_t phase;
  uint8_t speed_level;
  uint8_t size_level;
  bool fat;
} PasslinkDefaultPipeline;

/// One firing of an extension point.
typedef struct {
  uint8_t point;
  uint8_t speed_level;
  uint8_t size_level;
  /// A ThinOrFullLTOPhase, or -1 where LLVM does not tell.
  int8_t phase;
} PasslinkFiring;

typedef struct {
  /// Lives as long as the process.
  PasslinkBytes name;
  /// What -print-pipeline-passes shows.
  PasslinkBytes spelling;
  /// Whether -opt-bisect-limit counts it.
  bool bisectable;
  /// Rust's state, which passlink_release frees.
  void *instance;
} PasslinkPass;

typedef struct {
  uint64_t instructions;
  uint64_t edges;
} PasslinkFingerprint;

typedef struct {
  /// All three live as long as the process; an empty placeholder makes a flag.
  PasslinkBytes name, help, placeholder;
  size_t index;
} PasslinkOption;

typedef struct {
  bool exists, takes_value, given, generic, is_list;
} PasslinkOptionFacts;

// builder.cpp

void passlink_builder_parse_names(void *builder);
void passlink_builder_listen(void *builder, const void *plugin);
/// `entry` is a plugin's llvmGetPassPluginInfo. Unless `placed`, only its names are registered.
void passlink_builder_add_cpp(void *builder, void *entry, bool placed);
bool passlink_builder_has_pass(void *builder, PasslinkBytes name);
void passlink_sink_parse(PasslinkSink, PasslinkBytes text, PasslinkBuffer *error);
/// `target_machine` may be null.
void passlink_run_pipeline(LLVMModuleRef, void *target_machine, PasslinkBytes text,
                           PasslinkBuffer *error);

// passes.cpp

void passlink_sink_add(PasslinkSink, PasslinkPass);
/// Adds a pipeline of LLVM's passes under one name, so that it can be timed and counted.
void passlink_sink_add_group(PasslinkSink, PasslinkPass, PasslinkBytes text, PasslinkBuffer *error);

// visit.cpp

/// Calls passlink_behind for each pass of this name in a module pipeline, at any depth.
void passlink_sink_visit(PasslinkSink, PasslinkBytes name, void *visitor);

// module.cpp

PasslinkFingerprint passlink_fingerprint(LLVMValueRef function);
/// The command lines that the module would put into its object file.
void passlink_recorded_commands(LLVMModuleRef, PasslinkBuffer *commands);
/// Adds a variable that holds the address of an undefined symbol, and that nothing may discard.
void passlink_add_dangling_reference(LLVMModuleRef, PasslinkBytes symbol);
void passlink_remove_dangling_reference(LLVMModuleRef, PasslinkBytes symbol);
/// Gives the object file a section that linkers leave out.
void passlink_add_excluded_section(LLVMModuleRef, PasslinkBytes name, PasslinkBytes contents);
/// Looks through aliases. Null if the name is a local one, or no function's.
LLVMValueRef passlink_function_named(LLVMModuleRef, PasslinkBytes name);
LLVMValueRef passlink_local_copy(LLVMValueRef function);
void passlink_erase_named_metadata(LLVMModuleRef, PasslinkBytes name);
/// Whether code for one module's triple runs in the other's programs.
bool passlink_same_platform(LLVMModuleRef, LLVMModuleRef);
/// Frees each constructor and destructor from its key, if that has a name with this prefix.
void passlink_unkey_structors(LLVMModuleRef, PasslinkBytes prefix);
/// Consumes `runtime`. Its definitions become hidden, weak and kept, in the one comdat `name`.
void passlink_link_runtime(LLVMModuleRef, LLVMModuleRef runtime, PasslinkBytes name,
                           PasslinkBuffer *error);

// inlining.cpp

void passlink_forbid_inlining(LLVMValueRef call);
/// Inlines the calls of functions that must be inlined or that have their definition elsewhere.
/// Returns whether there was any.
bool passlink_settle_inline_calls(LLVMValueRef function);

// variables.cpp. A variable's mark is the attribute `key`.

void passlink_mark_variables(LLVMModuleRef, PasslinkBytes key);
bool passlink_has_unmarked_variable(LLVMModuleRef, PasslinkBytes key);
/// Has the C API's walks on this thread pass over marked variables. Returns the key that it
/// replaces.
PasslinkBytes passlink_hide_marked_variables(PasslinkBytes key);

// process.cpp

void passlink_option_register(PasslinkOption);
PasslinkOptionFacts passlink_option_facts(PasslinkBytes name);
/// Returns false after printing LLVM's complaint about the value.
bool passlink_option_give(PasslinkBytes name, PasslinkBytes value);
void passlink_option_clear(PasslinkBytes name);
/// Has llvm_shutdown call passlink_at_shutdown. lld leaves through _exit, past any atexit.
void passlink_watch_shutdown(void);
/// Deletes the output files that are being written, and ends the job with status 1.
__attribute__((noreturn)) void passlink_abandon(void);

// Written in Rust.

void passlink_register(void *builder);
void passlink_at_point(const void *plugin, PasslinkFiring, PasslinkSink);
/// `first`: nothing precedes the name, so LLVM may be asking what kind of pipeline it starts.
bool passlink_parse(PasslinkSink, PasslinkBytes name, bool first);
void passlink_behind(void *visitor, PasslinkSink);
PasslinkChanged passlink_run(const void *instance, PasslinkRawUnit, const LLVMValueRef *functions,
                             size_t count);
void passlink_group_ran(const void *instance, bool changed, uint64_t nanoseconds);
/// Fails the job for a rule of CGSCC passes that the instance broke.
void passlink_blame(const void *instance, PasslinkBytes function, PasslinkBytes cause);
void passlink_release(void *instance);
void passlink_option_set(size_t index, PasslinkBytes value);
void passlink_option_reset(size_t index);
void passlink_at_shutdown(void);

#ifdef __cplusplus
}
#endif
