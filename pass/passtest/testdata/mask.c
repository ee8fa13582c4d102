#include <stdio.h>
#include <stdlib.h>

unsigned low(unsigned x) { return x % 8; }
unsigned sum(unsigned a, unsigned b) { return a + b; }

int main(void) {
  const char *extra = getenv("EXTRA");
  printf("%u %s\n", sum(low(29), 2), extra ? extra : "// want \"nothing\"");
  return 3;
}
