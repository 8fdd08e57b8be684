// REQUIRES: watermark
// Each text prints once, however many images hold it and whatever they export.
// RUN: echo 'int data;' | clang -fPIC -c -emit-llvm -x c - -o %t.library.bc
// RUN: opt -passes='watermark<text=one>,watermark<text=one>' %t.library.bc | clang -fPIC -c -x ir - -o %t.one.o
// RUN: echo '{ local: *; };' > %t.map
// RUN: clang -shared %t.one.o -Wl,--version-script=%t.map -o %t.linked.so
// RUN: opt -passes='watermark<text=one>,watermark<text=a longer second>' %t.library.bc \
// RUN:   | clang -fPIC -shared -x ir - -o %t.loaded.so
// RUN: clang -c -emit-llvm %s -o - | opt -passes='watermark<text=one>' | clang -c -x ir - -o %t.o
// RUN: clang %t.o %t.one.o -Wl,--no-as-needed %t.linked.so -o %t
// RUN: env PASSLINK_WATERMARK=show %t %t.loaded.so 2>&1 \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not='{{.}}'
// CHECK: watermark: one
// CHECK-NEXT: watermark: a longer second
#include <dlfcn.h>

int main(int count, char **arguments) {
  for (int time = 0; time < 2; time++)
    dlclose(dlopen(arguments[1], RTLD_NOW));
}
