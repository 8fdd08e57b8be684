// REQUIRES: specialize
// DEFINE: %{build} = passcc -mllvm -passlink-only=specialize %s -o %t
// DEFINE: %{check} = %t | FileCheck %s && llvm-nm %t | FileCheck %s --check-prefix=COPIES --implicit-check-not=.specialized
// RUN: %{build} -O2 -g && %{check}
// RUN: %{build} -O3 -flto && %{check}
// RUN: %{build} -O2 -flto=thin && %{check}
// CHECK: 6 14 24 -4 5 6 7

// A callback becomes a direct call, and a mode folds away. Nothing folds in `plus`, and `hook` is weak.
// COPIES-COUNT-2: fold.specialized
// COPIES: mix.specialized

// RUN: %{build} -O1 && llvm-nm %t | not grep specialized
// RUN: %{build} -Os && llvm-nm %t | not grep specialized

#include <stdio.h>
#define APART __attribute__((noinline))

static int same(int x) { return x; }
static int square(int x) { return x * x; }

APART int fold(int (*of)(int), int n) { return n ? of(n) + fold(of, n - 1) : 0; }

APART int mix(int mode, int x) {
  if (mode == 0)
    return x * 8;
  for (int i = 0; i < mode; ++i)
    x += printf("%.*s", 0, "") - x / (i + 1) - 4;
  return x;
}

APART int plus(int by, int x) { return x + by; }
__attribute__((weak)) int hook(int mode, int x) { return mode ? x * x / mode : x + 4; }

int main(int count, char **words) {
  int three = count + 2;
  printf("%d %d %d %d ", fold(same, three), fold(square, three), mix(0, three), mix(count, three));
  printf("%d %d %d\n", plus(2, three), plus(3, three), hook(0, three));
}
