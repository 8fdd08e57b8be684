// REQUIRES: call-count
// RUN: clang -c -emit-llvm %s -o - | opt -passlink-only=call-count -O0 | clang -x ir - -o %t.exe
// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t

// The path is resolved before the chdir. Each of 20 children starts at zero, and all append.
// RUN: env PASSLINK_CALL_COUNTS='the counts' %t.exe 2>&1 | count 0
// RUN: sort 'the counts' | uniq -c | FileCheck %s --match-full-lines --implicit-check-not='{{.}}'
// CHECK: 1 1 before
// CHECK-NEXT: 1 1 main
// CHECK-NEXT: 20 2 in_child

// With nowhere to write, the counts are not lost.
// RUN: env PASSLINK_CALL_COUNTS=missing/file %t.exe 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: env PASSLINK_CALL_COUNTS=/dev/full %t.exe 2>&1 | FileCheck %s --check-prefix=LOST
// LOST: call-count: cannot write to '/{{.*}}' (errno {{2|28}}); the counts follow
// LOST: 1 main
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void before(void) {}
void in_child(void) {}

int main(void) {
  before();
  if (chdir("elsewhere"))
    return 1;
  for (int child = 0; child < 20; child++)
    if (!fork())
      in_child(), in_child(), exit(0);
  while (wait(0) > 0)
    ;
}
