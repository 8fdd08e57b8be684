// REQUIRES: watermark
// DEFINE: %{shows} = 2>&1 | FileCheck %s --match-full-lines --implicit-check-not='{{.}}'
// RUN: clang -O3 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: opt -passlink-only=watermark -O3 -watermark-text='sold to ACME' -watermark-key=sesame %t.bc \
// RUN:   | clang -O3 -c -x ir - -o %t.o
// RUN: clang %t.o -o %t -Wl,--gc-sections
// RUN: not grep -e ACME -e sesame %t.o %t
// RUN: llvm-strip %t && env PASSLINK_WATERMARK=sesame %t %{shows}
// RUN: clang %t.o -o %t -static -s -fuse-ld=lld -Wl,--gc-sections && env PASSLINK_WATERMARK=sesame %t %{shows}
// CHECK: watermark: sold to ACME
// CHECK-NEXT: errno 0, next file 3

// RUN: %t %{shows} --check-prefix=SILENT
// RUN: env PASSLINK_WATERMARK=sesam %t %{shows} --check-prefix=SILENT
// RUN: env PASSLINK_WATERMARK=sesame2 %t %{shows} --check-prefix=SILENT
// RUN: env PASSLINK_WATERMARK= %t %{shows} --check-prefix=SILENT
// SILENT: errno 0, next file 3

// DEFINE: %{lto} = -s -fuse-ld=lld --ld-path=%tools/lto -Wl,-mllvm,-passlink-only=watermark,--gc-sections
// RUN: clang -O3 -flto %s -o %t %{lto} && env PASSLINK_WATERMARK=show %t %{shows} --check-prefix=DEFAULT
// RUN: not grep passlink %t
// RUN: clang -O3 -flto=thin %s -o %t %{lto} && env PASSLINK_WATERMARK=show %t %{shows} --check-prefix=DEFAULT
// DEFAULT: watermark: passlink
// DEFAULT-NEXT: errno 0, next file 3
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int error = errno;
  printf("errno %d, next file %d\n", error, dup(0));
}
