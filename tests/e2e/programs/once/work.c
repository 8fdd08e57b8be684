#include "once.h"

// ThinLTO renames it when it inlines `bridge` elsewhere.
KEPT static void hidden(void) __asm__("hidden");
static void hidden(void) { total = total + 1; }

void bridge(void) { hidden(); }

KEPT void leaf(void) { total = total + 1; }

KEPT void descend(int depth) {
  if (depth > 0)
    descend(depth - 1);
  total = total + 1;
}

void unused(void) { leaf(); }

#ifdef __cplusplus
KEPT void fail() {
  shared();
  advance<2>();
  throw 1;
}
#endif
