#include <stdio.h>

__attribute__((noinline)) void work(void) { puts("."); }
