#include "both.h"

extern int twice(int);
static int helper(int n) { return n > 0 ? helper(n - 1) : 0; }
int odd(int n) {
  if (n) return even(n - 1); // want `recursion across files: odd reaches itself in 3 calls\n  testdata/b.c:6:17: odd calls even\n  \S+a.c:8:\d+: even calls helper\n  \S+a.c:7:35: helper calls odd$`
  return helper(2);
}
int hook(void) { return 0; }
int real(void) { return 0; }
int other_name(void) __attribute__((alias("real")));
