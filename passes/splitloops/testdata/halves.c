#include <stdio.h>

// Prints how many calls come from each place in a row.
static void *site;
static int calls;
__attribute__((noipa)) void step(void) {
  if (site && site != __builtin_return_address(0)) printf("%d+", calls), calls = 0;
  site = __builtin_return_address(0), calls++;
}
void end(void) { printf("%d ", calls), site = 0, calls = 0; }

void top(int n) {
  for (int i = 0; i < n; i++) step();
  end();
}

void bottom(int n) {
  do step();
  while (--n > 0);
  end();
}

int main(void) { top(0), top(1), top(2), top(7), top(10), bottom(1), bottom(2), bottom(7), bottom(10); }
