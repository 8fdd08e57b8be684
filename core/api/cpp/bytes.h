// How byte strings cross between Rust and C++, in every bridge.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Borrowed for the length of one call.
typedef struct {
  const char *data;
  size_t size;
} PasslinkBytes;

/// A Rust Vec<u8> that C++ fills.
typedef struct PasslinkBuffer PasslinkBuffer;

#ifdef __cplusplus
#include "llvm/ADT/StringRef.h"

extern "C" void passlink_buffer_append(PasslinkBuffer *, PasslinkBytes);

namespace passlink {
inline llvm::StringRef text(PasslinkBytes Bytes) { return {Bytes.data, Bytes.size}; }
inline PasslinkBytes bytes(llvm::StringRef Text) { return {Text.data(), Text.size()}; }
inline void append(PasslinkBuffer *Buffer, llvm::StringRef Text) {
  passlink_buffer_append(Buffer, bytes(Text));
}
} // namespace passlink
#endif
