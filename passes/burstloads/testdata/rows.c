// Prints a sum and the time taken. Each row says which comes next, and few are in a cache.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROWS = 1 << 20, COLUMNS = 128 };

__attribute__((noipa)) unsigned sum(const unsigned *row, int n) {
  unsigned s = 0;
  for (int i = 0; i < n; i++) s += row[i];
  return s;
}

int main(void) {
  unsigned *table = malloc(sizeof *table * ROWS * COLUMNS), state = 1;
  for (unsigned i = 0; i < ROWS * COLUMNS; i++) table[i] = i;
  clock_t start = clock();
  for (int i = 0; i < 500000; i++) state = state * 1664525 + 1013904223 + sum(table + (state >> 12) * COLUMNS, COLUMNS);
  printf("%u %ld\n", state, (long)(clock() - start));
}
