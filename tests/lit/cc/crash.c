// A crash leaves the source and a script for a bug report, and no object.
// RUN: %{scratch}
// RUN: export LLVM_DISABLE_SYMBOLIZATION=1
// RUN: not passcc -c -fcrash-diagnostics-dir=report %s -o crash.o 2>&1 | FileCheck %s
// RUN: not passcc -c -fno-integrated-cc1 -fno-crash-diagnostics %s -o crash.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHILD
// RUN: not ls crash.o
// RUN: cat report/crash-*.sh | grep 'passcc" "-cc1"'
// CHECK: Stack dump:
// CHECK: passcc: error: clang frontend command failed with exit code
// CHECK: PLEASE ATTACH THE FOLLOWING FILES
// CHILD: passcc: error: clang frontend command failed due to signal
#pragma clang __debug crash
