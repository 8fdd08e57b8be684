// Hooks on llvm::lto::LTO, which lld, llvm-lto2's interface and the linker plugin all drive.
#pragma once

#include "host.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  PasslinkBytes name;
  bool undefined;
  /// Whether native code may refer to it. Rust may turn this on.
  bool visible;
} PasslinkSymbol;

/// A bitcode file of the link.
typedef struct {
  PasslinkBytes name, contents;
  PasslinkSymbol *symbols;
  size_t symbol_count;
  /// The llvm::lto::InputFile.
  void *file;
} PasslinkInput;

// inputs.cpp

/// Calls passlink_lto_adopt with the file's module, of which only the metadata is read.
void passlink_lto_read_metadata(void *file, PasslinkBuffer *error);

// Written in Rust.

/// Sees all inputs before LLVM does. Returns whether thin bitcode is to be merged as well.
bool passlink_lto_prepare(PasslinkInput *, size_t count);
void passlink_lto_adopt(LLVMModuleRef, PasslinkBytes name);
/// Returns whether the cache may be used, and writes what its keys must hold as well.
bool passlink_lto_cache_key(const PasslinkBytes *loaded_plugins, size_t count,
                            PasslinkBytes *static_key);
bool passlink_lto_escapes_cache_key(PasslinkBytes custom_pipeline);
bool passlink_lto_needs_runtime_holder(void);

typedef struct {
  LLVMModuleRef module;
  uint8_t level;
  bool thin;
  /// Whether this process runs the whole link, and whether this is the link's first thin module.
  bool in_link, first;
} PasslinkBackend;

/// Calls `run(context)` as the backend of one module, or runs the partitioned one in its place.
void passlink_lto_backend(PasslinkBackend, void (*run)(void *), void *context);

#ifdef __cplusplus
}
#endif
