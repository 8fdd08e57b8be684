// Runs the SQL file that the first argument names, and prints each row.
#include "sqlite3.h"
#include <stdio.h>

static int print_row(void *unused, int count, char **values, char **names) {
  for (int column = 0; column < count; column++)
    printf("%s%c", values[column] ? values[column] : "NULL", column + 1 < count ? '|' : '\n');
  return 0;
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
  char *script = NULL, *error = NULL;
  size_t capacity = 0;
  if (!file || getdelim(&script, &capacity, '\0', file) < 0) {
    fprintf(stderr, "usage: sqlite SCRIPT\n");
    return 2;
  }
  sqlite3 *database;
  if (sqlite3_open(":memory:", &database) ||
      sqlite3_exec(database, script, print_row, NULL, &error)) {
    fprintf(stderr, "sqlite: %s\n", error ? error : "cannot open a database");
    return 1;
  }
  return sqlite3_close(database);
}
