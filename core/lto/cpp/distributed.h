// What a link tells the compilers that run its backends elsewhere.
#pragma once

#include "bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The values of the hidden options in distributed.cpp.
typedef struct {
  PasslinkBytes identity, options, missing_runtimes, runtime_holder;
} PasslinkOrders;

PasslinkOrders passlink_distributed_orders(void);
/// Writes nothing if the file has no build ID.
void passlink_distributed_build_id(PasslinkBytes path, PasslinkBuffer *);

// Written in Rust. What they return is never freed.

/// The compiler's further arguments, with NULs between them.
PasslinkBytes passlink_distributed_arguments(PasslinkBytes compiler, PasslinkBytes first_module);
PasslinkBytes passlink_distributed_relocate(PasslinkBytes path);

#ifdef __cplusplus
}

namespace passlink {
/// The name of the running link's first thin module.
inline llvm::StringRef FirstThinModule;
} // namespace passlink
#endif
