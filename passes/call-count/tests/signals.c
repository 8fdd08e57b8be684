// REQUIRES: call-count
// A handler that interrupts the increment of the counter that it increments too loses nothing.
// RUN: clang -c -emit-llvm %s -o - | opt -passlink-only=call-count -O0 | clang -x ir - -o %t
// RUN: %t 2>&1 | FileCheck %s
// CHECK: expecting [[CALLS:[0-9]+]]
// CHECK-NEXT: {{^}}[[CALLS]] busy
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

volatile sig_atomic_t handled;

void busy(void) {}
void handle(int signal) { busy(), handled++; }

int main(void) {
  signal(SIGALRM, handle);
  ualarm(100, 100);
  long calls = 0;
  for (; handled < 500; calls++)
    busy();
  signal(SIGALRM, SIG_IGN);
  fprintf(stderr, "expecting %ld\n", calls + handled);
}
