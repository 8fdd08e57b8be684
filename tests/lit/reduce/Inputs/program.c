// `mix` has the default shape of a planted fault, an xor of a shl, once `spread` is inlined.
#include <stdio.h>

static unsigned spread(unsigned value) { return value << 5; }

__attribute__((noinline)) unsigned mix(const char *text, unsigned seed) {
  for (; *text; text++)
    seed = spread(seed + *text) ^ seed;
  return seed;
}

__attribute__((noinline)) unsigned distance(unsigned from, unsigned to) { return to * 3 - from; }

int main(int argc, char **argv) {
  for (unsigned round = 0; round < 4; round++) {
    const char *text = argc > 1 ? argv[1] : round % 2 ? "odd" : "even";
    printf("%u %u\n", mix(text, round), distance(round, 100));
  }
}
