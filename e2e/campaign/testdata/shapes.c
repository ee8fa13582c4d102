// Has something for each pass to rewrite, whatever the other programs lack.
#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noipa))

enum { ROWS = 37, COLUMNS = 29 };
static unsigned grid[ROWS][COLUMNS];

KEEP static void fill(unsigned seed) {
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < ROWS; i++) grid[i][j] = seed * i + j * j;
}

KEEP static unsigned sum_by_columns(void) {
  unsigned sum = 0;
  for (int j = 0; j < COLUMNS; j++)
    for (int i = 0; i < ROWS; i++) sum += grid[i][j];
  return sum;
}

// Interchanging these loops would change the result.
KEEP static void smear(void) {
  for (int j = 1; j < COLUMNS; j++)
    for (int i = 0; i < ROWS - 1; i++) grid[i][j] += 3 * grid[i + 1][j - 1];
}

KEEP static unsigned rotate(unsigned a, unsigned b, unsigned c, int turns) {
  while (turns--) {
    unsigned first = a;
    a = b, b = c, c = first;
  }
  return a * 100 + b * 10 + c;
}

// The factor may or may not be one of the elements.
KEEP static void scale(unsigned* to, int n, const unsigned* factor, unsigned x, unsigned y) {
  for (int i = 0; i < n; i++) to[i] = to[i] * *factor + (x * y + 7);
}

KEEP static unsigned walk(const unsigned* from, const unsigned* to) {
  unsigned hash = 0;
  for (; from != to; from++) switch (*from % 7) {
      case 0: hash += 11; break;
      case 1:
      case 2: hash *= 3; break;
      case 5: hash ^= *from; break;
      default: hash = hash << 1 | hash >> 31;
    }
  return hash;
}

KEEP static long spread(int by, long n) { return n & 1 ? n * by : n - by; }

static unsigned split(const unsigned* whole, unsigned* high, unsigned* low, int bits) {
  unsigned n = *whole;
  *high = bits ? n >> bits : n;
  *low = n & ((1u << bits) - 1);
  return n;
}

int main(void) {
  unsigned* factor = malloc(sizeof *factor);
  if (!factor) return 1;
  *factor = 5;
  fill(7);
  smear();
  for (int n = 0; n < 6; n++) {
    scale(grid[n], n, factor, n, 9);
    scale(grid[n], COLUMNS, &grid[n][3], 2, n);
    printf("%u %u %u\n", sum_by_columns(), rotate(1, 2, 3, n), walk(grid[n], grid[n] + n * 5));
  }
  printf("%ld %ld\n", spread(-3, 5), spread(-3, 6));
  split(&grid[5][7], factor, &grid[0][0], 3);
  printf("%u %u\n", *factor, grid[0][0]);
  free(factor);
  return 0;
}
