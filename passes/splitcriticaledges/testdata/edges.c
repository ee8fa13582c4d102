#include <stdio.h>

#define KEEP __attribute__((noipa))

KEEP int skips(int x) {
  if (x > 3) x = printf("%d\n", x);
  return x;
}

KEEP int falls_through(int x) {
  switch (x) {
    case 1: x += printf("one\n");  // fall through
    case 2: x += printf("two\n");  // fall through
    case 7: x += printf("seven\n");
  }
  return x;
}

KEEP int straight(int x) { return x + 1; }

// Both of the asm's edges are critical, and fixed.
KEEP int jumps(int x) {
  if (x == 1) goto on;
  if (x == 2) goto away;
  asm goto("" :::: away);
on:
  x += printf("on\n");
away:
  return x;
}

int main(void) {
  for (int x = 0; x < 8; x++)
    printf("%d %d %d %d\n", skips(x), falls_through(x), straight(x), jumps(x));
}
