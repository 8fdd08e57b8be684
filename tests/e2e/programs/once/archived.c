#include "once.h"

KEPT void archived(void (*callback)(void)) {
  for (int i = 0; i < 3; i++)
    callback();
}
