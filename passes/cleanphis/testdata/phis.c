#include <stdio.h>

#define KEEP __attribute__((noipa))

KEEP int swap(int a, int b, int turns) {
  while (turns--) {
    int old = a;
    a = b, b = old;
  }
  return a * 10 + b;
}

KEEP unsigned fibonacci(int n) {
  unsigned last = 0, next = 1;
  for (; n; n--) {
    unsigned sum = last + next;
    last = next, next = sum;
  }
  return last;
}

KEEP unsigned independent(int n) {
  unsigned product = 1;
  for (; n; n--) product *= n;
  return product;
}

int main(void) {
  for (int n = 0; n < 6; n++) printf("%d %u %u\n", swap(1, 2, n), fibonacci(n), independent(n));
}
