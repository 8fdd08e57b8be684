// RUN: clang++ -S -emit-llvm %s -o %t.ll
// RUN: %test-opt -passes=edit-ends -edit-only='net::*' -S %t.ll | FileCheck %s
// RUN: %test-opt -passes=edit-ends -edit-only='_ZN3net4sen[a-e]E?' -S %t.ll | FileCheck %s
// RUN: not %test-opt -edit-only='[a' -S %t.ll 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: edit-only{{.*}}unmatched '['

namespace net {
// CHECK-LABEL: define {{.*}}send
// CHECK: @enter()
void send() {}
} // namespace net

// CHECK-LABEL: define {{.*}}marked
// CHECK: @enter()
__attribute__((annotate("first"), annotate("edit"))) void marked() {}

// CHECK-LABEL: define {{.*}}other
// CHECK-NOT: call
__attribute__((annotate("editor"))) void other() {}
