// Prints a sum and the time taken. The loop's test is too long for GCC to copy, so GCC
// cannot tell that the division is sure to run, and leaves it in the loop.
#include <stdio.h>
#include <time.h>

#define MIX(x) (x ^= x >> 16, x *= 0x7feb352d, x ^= x >> 15, x *= 0x846ca68b)
#define HASH(x) (MIX(x), MIX(x), MIX(x), MIX(x), x)

// Sums up to the first key with a given hash.
__attribute__((noipa)) unsigned long scan(unsigned wanted, unsigned long total, unsigned long parts) {
  unsigned long s = 0;
  for (unsigned key = 0, x; x = key, HASH(x) != wanted; key++) s += key ^ total / parts;
  return s;
}

int main(void) {
  unsigned last = 30000000;
  clock_t start = clock();
  unsigned long s = scan(HASH(last), 0xfedcba9876543210, 1000003);
  printf("%lu %ld\n", s, (long)(clock() - start));
}
