#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace passlink {
/// Refuses bitcode from a newer LLVM, which this one may misread without noticing.
llvm::Error checkProducer(llvm::MemoryBufferRef);
} // namespace passlink
