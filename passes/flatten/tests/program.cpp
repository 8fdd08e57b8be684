// REQUIRES: flatten
// Exceptions, setjmp, a computed goto and a variable-length array, in every build mode.
// DEFINE: %{build} = passcxx -Wno-vla-cxx-extension -mllvm -passlink-only=flatten -mllvm -flatten-only='*' %s -o %t
// RUN: %{build} -O0 && %t | FileCheck %s
// RUN: %{build} -O2 -g && %t | FileCheck %s
// RUN: %{build} -O2 -g -flto && %t | FileCheck %s
// RUN: %{build} -O2 -flto=thin -fsanitize=address && %t | FileCheck %s
// CHECK: 111 cleaned caught 3 jumped 2 labels 21 array 45

// With no flag it takes the annotated function, and leaves no plain copy in its caller.
// DEFINE: %{show} = passcxx -Wno-vla-cxx-extension -O2 -S -emit-llvm -fno-discard-value-names -mllvm -passlink-only=flatten %s
// RUN: %{show} -o %t.ll && FileCheck %s --check-prefix=ONE --implicit-check-not=dispatch: < %t.ll
// ONE: define {{.*}}@_Z7collatzi(
// ONE-NOT: phi
// ONE: dispatch:
// ONE: define {{.*}}@main(
// ONE: call {{.*}}@_Z7collatzi(

// RUN: %{show} -o - | cmp - %t.ll
// RUN: %{show} -o - -mllvm -flatten-seed=1 | not cmp -s - %t.ll

#include <setjmp.h>
#include <stdio.h>

[[clang::annotate("flatten")]] int collatz(int n) {
  int steps = 0;
  for (; n != 1; ++steps)
    n = n % 2 ? 3 * n + 1 : n / 2;
  return steps;
}

struct Guard {
  ~Guard() { printf("cleaned "); }
};

void throws(int limit) {
  Guard guard;
  for (int i = 0;; ++i)
    if (i == limit)
      throw i;
}

jmp_buf there;

int labels(const char *code) {
  static void *const steps[] = {&&add, &&twice, &&end};
  int value = 0;
  goto *steps[*code++];
add:
  value += 7;
  goto *steps[*code++];
twice:
  value *= 2;
  goto *steps[*code++];
end:
  return value;
}

int array(int length) {
  int sum = 0;
  for (int turn = 0; turn < length; ++turn) {
    volatile int numbers[length];
    switch (turn % 3) {
    case 0:
    case 2:
      numbers[turn] = turn;
      break;
    default:
      numbers[turn] = numbers[0] = turn;
    }
    sum += numbers[turn];
  }
  return sum;
}

[[gnu::error("this call is dead")]] void too_small();

int main(int count, char **words) {
  if (__builtin_object_size(words, 0) < 4)
    too_small();
  printf("%d ", collatz(26 + count));
  try {
    throws(2 + count);
  } catch (int turn) {
    printf("caught %d ", turn);
  }
  volatile int jumps = 0;
  if (setjmp(there) < 2)
    longjmp(there, jumps = jumps + 1);
  printf("jumped %d labels %d array %d\n", jumps, labels("\0\1\0\2"), array(9 + count));
}
