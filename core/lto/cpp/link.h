// What the C++ files of the engine ask of each other.
#pragma once

#include "llvm/LTO/LTO.h"

namespace passlink {

// inputs.cpp

/// Shows Rust the inputs that were held back. Returns whether all of them are to be merged.
bool prepareHeldInputs();
/// A digest of the inputs that are still held back and of their symbols' resolutions.
std::string describeHeldInputs();
/// Gives LLVM the inputs that were held back.
void addHeldInputs(llvm::lto::LTO &);
/// The first error about any input.
llvm::Error inputError();

// full.cpp

/// Runs `Real`, which is LLVM's own link, unless the cache has its result.
llvm::Error runLink(llvm::lto::LTO &, llvm::AddStreamFn, llvm::FileCache,
                    llvm::function_ref<llvm::Error(llvm::FileCache)> Real);

} // namespace passlink
