// The drivers behind `lto`.
#pragma once

#include "bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

// lld.cpp

/// Runs ld.lld and exits with its status.
__attribute__((noreturn)) void passlink_lld_main(int argc, char **argv);

// Written in Rust.

bool passlink_lld_is_unseen(PasslinkBytes object);
void passlink_lld_report_unseen(PasslinkBytes name);

#ifdef __cplusplus
}
#endif
