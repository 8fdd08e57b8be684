// Clang's own runtimes are found from any location, and work beside the plugins'.
// RUN: %{scratch} && ln -s %tools/passcc cc
// RUN: ./cc -fsanitize=address -O1 %s -o asan
// RUN: ./asan 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not env ASAN_OPTIONS=symbolize=0 ./asan overflow 2>&1 | grep heap-buffer-overflow
// COUNT: 1 poke

// RUN: ./cc -fsanitize=fuzzer -DFUZZ -O1 -flto=thin %s -o fuzz
// RUN: ./fuzz -runs=100 -seed=1 2>&1 | FileCheck %s --check-prefix=FUZZ
// FUZZ: Done 100 runs
// FUZZ: {{[0-9]+}} LLVMFuzzerTestOneInput

// RUN: ./cc --coverage -c %s -o covered.o && ./cc --coverage covered.o -o covered
// RUN: ./covered 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: llvm-cov gcov -t covered.gcda | FileCheck %s --check-prefix=LINES
// LINES: {{^ +}}1:{{ +[0-9]+}}:  cell[index] = 1;

#include <stdlib.h>

__attribute__((noinline)) void poke(int index) {
  volatile char *cell = malloc(2);
  cell[index] = 1;
  free((void *)cell);
}

#ifdef FUZZ
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  poke(size > 0 && data[0] == 'x');
  return 0;
}
#else
int main(int count, char **words) { poke(count); }
#endif
