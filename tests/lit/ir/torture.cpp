// Exceptions, coroutines and asm goto, with every helper applied everywhere.
// RUN: echo 'void hook(void) {}' | clang -x c -c - -o %t.hook.o
// RUN: clang++ -std=c++20 -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc

// Before the coroutines are split, and again on optimized code.
// RUN: %test-opt -passes='torture,default<O0>' %t.bc -o %t.early.bc
// RUN: clang++ %t.early.bc %t.hook.o -o %t.early && %t.early | FileCheck %s
// RUN: %test-opt -passes='default<O2>,function(loop(torture-loop)),cgscc(torture-cgscc)' %t.bc -o %t.late.bc
// RUN: clang++ %t.late.bc %t.hook.o -o %t.late && %t.late | FileCheck %s
// RUN: %test-opt -passes='transform,default<O1>,transform' %t.bc -o %t.transformed.bc
// RUN: clang++ %t.transformed.bc -o %t.transformed && %t.transformed | FileCheck %s
// CHECK: 1 4 9 cleaned caught 7 stayed

// The same with funclets.
// RUN: clang++ --target=x86_64-pc-windows-msvc -DBARE -O2 -g -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.windows.bc
// RUN: %test-opt -passes='torture,transform,default<O1>,function(torture-function),transform' %t.windows.bc | llc -O0 -o %t.s

extern "C" int printf(const char *, ...);

#ifndef BARE
#include <coroutine>

struct Squares {
  struct promise_type {
    int value;
    Squares get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { return value = next, std::suspend_always(); }
    void return_void() {}
    void unhandled_exception() { throw; }
  };
  std::coroutine_handle<promise_type> handle;
};

Squares squares(int count) {
  for (int i = 1; i <= count; i++)
    co_yield i * i;
}

void print_squares() {
  auto handle = squares(3).handle;
  for (handle(); !handle.done(); handle())
    printf("%d ", handle.promise().value);
  handle.destroy();
}
#else
void print_squares();
#endif

struct Cleanup {
  ~Cleanup() { printf("cleaned "); }
};

[[gnu::noinline]] void fail(int code) {
  Cleanup cleanup;
  throw code;
}

int main(int count, char **) {
  try {
    print_squares();
    try {
      fail(6 + count);
    } catch (float) {
      return 1;
    } catch (...) {
      throw;
    }
  } catch (int code) {
    printf("caught %d ", code);
  }
  asm goto("" : : : : away);
  printf("stayed\n");
away:
  return 0;
}
