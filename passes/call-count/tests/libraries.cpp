// REQUIRES: call-count
// DEFINE: %{part} =
// DEFINE: %{build} = clang++ -fPIC -c -emit-llvm -D%{part} %s -o - \
// DEFINE:   | opt -passlink-only=call-count -O0 | clang -fPIC -c -x ir - -o %t.%{part}.o
// REDEFINE: %{part} = MAIN
// RUN: %{build}
// REDEFINE: %{part} = SECOND
// RUN: %{build}
// REDEFINE: %{part} = LINKED
// RUN: %{build}
// REDEFINE: %{part} = LOADED
// RUN: %{build}
// RUN: clang++ -shared %t.LINKED.o -o %t.linked.so
// RUN: clang++ -shared %t.LOADED.o -o %t.loaded.so -fuse-ld=lld -Wl,--gc-sections
// RUN: clang++ %t.MAIN.o %t.SECOND.o %t.linked.so -o %t
// RUN: %t %t.loaded.so 2>&1 | FileCheck %s --match-full-lines

// The library is loaded and closed twice. The fork that follows finds none of its code in use.
// CHECK: 1 loaded
// CHECK-NEXT: 1 loaded
// CHECK-NEXT: 1 linked
// CHECK-NEXT: 1 linked_end
// All four objects define the inline function. The executable's copy runs, the last time after
// the executable's own destructors.
// CHECK-NEXT: 6 _Z6sharedv
// CHECK-NEXT: 1 main
// CHECK-NEXT: 1 second
// CHECK-NOT: {{.+}}
#include <dlfcn.h>
#include <unistd.h>

inline void shared() {}

extern "C" {
#if defined(SECOND)
void second() { shared(); }
#elif defined(LINKED)
void linked() { shared(); }
[[gnu::destructor]] void linked_end() { shared(); }
#elif defined(LOADED)
void loaded() { shared(); }
#else
void second(), linked();
#endif
}

#ifdef MAIN
int main(int, char **arguments) {
  shared(), second(), linked();
  for (int time = 0; time < 2; time++) {
    void *library = dlopen(arguments[1], RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "loaded"))();
    dlclose(library);
  }
  if (!fork())
    _exit(0);
}
#endif
