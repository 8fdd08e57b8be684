// valgrind replaces mimalloc's malloc and free but not its strdup, and would report each such
// string.
#include "wrap.h"

#include <cstdlib>
#include <cstring>

PASSLINK_WRAP(char *, Strdup, "strdup", const char *Text) {
  size_t Size = strlen(Text) + 1;
  void *Copy = malloc(Size);
  return static_cast<char *>(Copy ? memcpy(Copy, Text, Size) : nullptr);
}
