#include <stdio.h>

__attribute__((noinline)) void put(int letter) { putchar(letter); }

void stamp(int letter) { put(letter); }
