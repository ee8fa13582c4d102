#include "both.h"

static void listed(void) {}
void (*table[])(void) = {listed, abort};
__attribute__((weak)) int hook(void) { return 1; }

static int helper(int n) { return odd(n - 1); }
int even(int n) { return n ? helper(n) : 1; }

int main(void) {
  table[0]();
  int n = even(3);
  n += hook();
  n += other_name();
  return twice(n);
}
