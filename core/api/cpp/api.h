// What a pass needs and LLVM's C API lacks.
#pragma once

#include "bytes.h"
#include "llvm-c/Types.h"

#ifdef __cplusplus
extern "C" {
#endif

// flag.cpp

/// The value of a boolean option that C++ code registered; false if there is none.
bool passlink_llvm_flag(PasslinkBytes name);

#ifdef __cplusplus
}
#endif
