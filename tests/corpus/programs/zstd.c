// Makes a long text from pieces of the file that the first argument names, then compresses and
// restores it with several strategies.
#include "zstd.h"
#include <stdio.h>
#include <string.h>

enum { SIZE = 1 << 18, PIECE = 32 };
static char seed[4096], text[SIZE], packed[ZSTD_COMPRESSBOUND(SIZE)], restored[SIZE];

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  size_t length = file ? fread(seed, 1, sizeof seed, file) : 0;
  if (length <= PIECE) {
    fprintf(stderr, "usage: zstd FILE\n");
    return 2;
  }
  unsigned random = 1;
  for (size_t at = 0; at < SIZE; at += PIECE) {
    random = random * 1664525 + 1013904223;
    memcpy(text + at, seed + (random >> 8) % (length - PIECE), PIECE);
  }
  for (int level = 1; level <= 13; level += 3) {
    size_t size = ZSTD_compress(packed, sizeof packed, text, SIZE, level);
    memset(restored, 0, SIZE);
    if (ZSTD_isError(size) || ZSTD_decompress(restored, SIZE, packed, size) != SIZE ||
        memcmp(text, restored, SIZE)) {
      fprintf(stderr, "zstd: level %d does not restore the text\n", level);
      return 1;
    }
    printf("level %d: %d bytes to %zu and back\n", level, SIZE, size);
  }
  return 0;
}
