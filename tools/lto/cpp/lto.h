// The drivers behind `lto`.
#pragma once

#include "bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

// lld.cpp

/// Runs ld.lld, prints the epilogue if it succeeds, and exits with its status.
__attribute__((noreturn)) void passlink_lld_main(int argc, char **argv, PasslinkBytes epilogue);

// run.cpp

enum PasslinkForm {
  PasslinkSwitch,
  PasslinkValue,
  PasslinkCommaList,
  PasslinkJoined,
  PasslinkPositional
};

typedef struct {
  PasslinkBytes name, placeholder, help;
  enum PasslinkForm form;
} PasslinkFlag;

/// The header of the symbol table that is stored in a bitcode file.
typedef struct {
  PasslinkBytes producer;
  uint32_t version;
  bool exists, is_current;
} PasslinkStoredSymtab;

void passlink_run_start(int argc, char **argv);
/// Makes LLVM's parser call passlink_run_given for each use of the flag. Its strings must be
/// static.
void passlink_run_register(PasslinkFlag, size_t index);
/// Flushes what LLVM has printed, and exits.
__attribute__((noreturn)) void passlink_run_succeed(void);
PasslinkStoredSymtab passlink_stored_symtab(PasslinkBytes bitcode);
uint64_t passlink_guid(PasslinkBytes name);

// Written in Rust.

/// The value of a switch is empty if it is turned off.
void passlink_run_given(size_t index, PasslinkBytes value);
void passlink_lld_see_object(PasslinkBytes name, PasslinkBytes object, bool is_in_archive);
void passlink_lld_has_all_inputs(void);
void passlink_lld_has_linked(void);
bool passlink_lld_is_unseen(PasslinkBytes object);
void passlink_lld_report_unseen(PasslinkBytes name);

#ifdef __cplusplus
}
#endif
