// REQUIRES: call-count
// The counts are exact however the program is linked.
// DEFINE: %{check} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{.}}'
// RUN: clang -O1 -fPIC -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: opt -passlink-only=call-count -O1 %t.bc | clang -fPIC -ffunction-sections -c -x ir - -o %t.o
// RUN: clang %t.o -o %t -fuse-ld=bfd -Wl,--gc-sections && %t %{check}
// RUN: clang %t.o -o %t -fuse-ld=lld -Wl,--gc-sections,--icf=all -no-pie && %t %{check}
// RUN: clang %t.o -o %t -static -Wl,--gc-sections && %t %{check}
// RUN: clang %t.o -o %t -static-pie && %t %{check}

// DEFINE: %{lto} = -fuse-ld=lld --ld-path=%tools/lto -Wl,-mllvm,-passlink-only=call-count,--gc-sections
// RUN: clang -O2 -flto %s -o %t %{lto} && %t %{check}
// RUN: clang -O0 -flto=thin %s -o %t %{lto} -static && %t %{check}

// CHECK: 400000 contended
// CHECK-NEXT: 4 worker
// CHECK-NEXT: 3 late
// CHECK-NEXT: 1 at_exit
// CHECK-NEXT: 1 chosen
// CHECK-NEXT: 1 first
// CHECK-NEXT: 1 last
// CHECK-NEXT: 1 main
// CHECK-NEXT: 1 resolve
#include <pthread.h>
#include <stdlib.h>

#define KEPT __attribute__((noinline))
volatile int sink;

KEPT void contended(void) { (void)sink; }
KEPT void late(void) { sink = 1; }

// The runtime must not call the program's own.
long write(int file, const void *data, unsigned long size) { return -1; }

static void *worker(void *unused) {
  for (int i = 0; i < 100000; i++)
    contended();
  return 0;
}

KEPT static void chosen(void) { sink = 2; }
static void (*resolve(void))(void) { return sink ? late : chosen; }
void indirect(void) __attribute__((ifunc("resolve")));

static void at_exit(void) { late(); }
__attribute__((constructor(101))) static void first(void) { late(), sink = 0; }
__attribute__((destructor(101))) static void last(void) { late(); }

int main(void) {
  atexit(at_exit);
  indirect();
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    pthread_create(&threads[i], 0, worker, 0);
  for (int i = 0; i < 4; i++)
    pthread_join(threads[i], 0);
}
