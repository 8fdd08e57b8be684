// The program can write in a folder of its own, and nowhere else. Its constructors, destructors and
// exceptions work. It aborts if any of that is not so, and then the message is another.
// RUN: rm -rf %t && mkdir %t && cd %t && echo kept >kept && chmod 644 kept
// RUN: %unoptimized %s -o program.bc
// RUN: not reduce --miscompile program.bc --program-arg=%t/kept --program-arg=%t/new -- -O1 -passlink-only= 2>&1 | FileCheck %s
// CHECK: it behaves the same with and without the pipeline
// RUN: grep kept kept && not ls new && not ls own

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int Start = getpid() > 0;
static struct Last {
  ~Last() { assert(Start == 2); }
} Check;

int main(int, char **Paths) {
  assert(Start == 1);
  assert(access("own", F_OK) != 0 && fopen("own", "w"));
  assert(fopen(Paths[1], "r"));
  assert(!fopen(Paths[1], "a") && !fopen(Paths[2], "w") && !fopen("../beside", "w"));
  assert(open(Paths[1], O_RDONLY | O_TRUNC) < 0 && truncate(Paths[1], 0) != 0);
  assert(unlink(Paths[1]) != 0 && rename(Paths[1], "moved") != 0 && chmod(Paths[1], 0) != 0);
  try {
    throw 2;
  } catch (int Thrown) {
    Start = Thrown;
  }
}
