#include "both.h"

extern int twice(int);
static int helper(int n) { return n > 0 ? helper(n - 1) : 0; }
int odd(int n) {
  if (n) return even(n - 1); // want `recursion across files: odd \(testdata/b.c\) -> even \(testdata/a.c\) -> helper \(testdata/a.c\) -> odd$`
  return helper(2);
}
int hook(void) { return 0; }
int real(void) { return 0; }
int other_name(void) __attribute__((alias("real")));
