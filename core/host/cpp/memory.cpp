// How a tool gets its memory.
#include "wrap.h"

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

[[gnu::visibility("hidden")]] extern char ZeroedStart asm("__bss_start");
[[gnu::visibility("hidden")]] extern char ZeroedEnd asm("_end");

// LLVM's constructors are about to write to each of these pages, and one call beats 200 faults.
[[gnu::constructor(101)]] static void prefault() {
  constexpr int PopulateWrite = 23; // Linux before 5.14 refuses it, which does no harm.
  uintptr_t Start = uintptr_t(&ZeroedStart) / getpagesize() * getpagesize();
  madvise(reinterpret_cast<void *>(Start), uintptr_t(&ZeroedEnd) - Start, PopulateWrite);
}

// valgrind replaces mimalloc's malloc and free but not its strdup, and would report each string.
PASSLINK_WRAP(char *, Strdup, "strdup", const char *Text) {
  size_t Size = strlen(Text) + 1;
  void *Copy = malloc(Size);
  return static_cast<char *>(Copy ? memcpy(Copy, Text, Size) : nullptr);
}
