#include "once.h"

volatile int total;
static void (*volatile callback)(void) = leaf;

int main(void) {
  for (int i = 0; i < 7; i++)
    bridge();
  descend(total - 3);
  archived(callback);
#ifdef __cplusplus
  shared();
  advance<2>();
  static Shape square;
  Shape *volatile shape = &square;
  shape->draw();
  // clang-format off: it takes this file for C
  try {
    fail();
  } catch (int) {
    leaf();
  }
  // clang-format on
#endif
  printf("total %d\n", total);
}
