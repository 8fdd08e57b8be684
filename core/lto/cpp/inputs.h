#pragma once

#include "llvm/LTO/LTO.h"

namespace passlink {
/// Gives LLVM the inputs that were held back, and returns the first error about any of them.
llvm::Error addHeldInputs(llvm::lto::LTO &);
} // namespace passlink
