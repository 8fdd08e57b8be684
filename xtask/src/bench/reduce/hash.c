// Prints what a few of Lua's helpers compute, for a planted fault to change.
#include "lobject.h"
#include "lstring.h"
#include <stdio.h>

int main(void) {
  char text[UTF8BUFFSZ];
  for (unsigned long code = 1; code < 0x110000; code = code * 5 + 3) {
    int length = luaO_utf8esc(text, code);
    unsigned hash = luaS_hash(text + UTF8BUFFSZ - length, length, 17);
    printf("%lx: %d bytes, hash %x of %d bits\n", code, length, hash, luaO_ceillog2(hash));
  }
}
