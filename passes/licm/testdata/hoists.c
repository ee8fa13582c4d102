#include <limits.h>
#include <stdio.h>
#define TEST __attribute__((noipa))

struct box { int count; unsigned bits : 3; int *items; };
int scale = 3, table[8], grid[4][4];

TEST int arithmetic(int n, int a, int b) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += i ^ (a * b + 1); // want "hoisted mul" "hoisted add"
  return sum;
}

TEST int load(int n, const int *p) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    sum += *p; // want "hoisted load"
  return sum;
}

TEST int division(int n, int a, int b) {
  int i = 0, sum = 0;
  while (i < n) {
    sum += i & 1 ? i : 2;
    sum += a / b; // want "hoisted div"
    i++;
  }
  return sum + i;
}

TEST int bottom_test(int n, struct box *b) {
  int sum = 0;
  do
    sum += b->items[0] + b->bits; // want "hoisted load" "hoisted load" "hoisted load" "hoisted convert" "hoisted add"
  while (--n > 0);
  return sum;
}

TEST int bound(struct box *b) {
  int i = 0;
  while (i < b->count) // want "hoisted load"
    i += 2;
  return i;
}

TEST void past_a_store(int n) {
  for (int i = 0; i < n; i++)
    table[i] = scale; // want "hoisted load"
}

TEST void two_levels(int n, unsigned k) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      grid[i][j] = j ^ (k >> 2); // want "hoisted shr" "hoisted shr"
}

TEST int rare_overflow(int n, int a, int when) {
  int sum = 0;
  for (int i = 0; i < n; i++)
    if (i == when)
      sum ^= a + scale; // want "hoisted load" "hoisted add"
  return sum + (a > INT_MAX - 3);
}

TEST double floats(int n, double a, double b) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += a / b; // want "hoisted div"
  return sum;
}

TEST int early_exit(int n, const int *p) {
  int i, sum = 0;
  for (i = 0; i < n; i++) {
    sum += *p; // want "hoisted load"
    if (sum > 20) break;
  }
  return sum * 100 + i;
}

int main(void) {
  struct box b = {7, 5, &scale};
  printf("%d %d\n", arithmetic(5, 3, 4), arithmetic(0, INT_MAX, INT_MAX));
  printf("%d %d\n", load(5, &scale), load(0, NULL));
  printf("%d %d %d\n", division(5, 9, 2), division(0, 1, 0), division(-1, INT_MIN, -1));
  printf("%d %d %d\n", bottom_test(3, &b), bottom_test(0, &b), bound(&b));
  past_a_store(8);
  two_levels(4, 37);
  printf("%d %d\n", table[7], grid[3][2]);
  printf("%d %d\n", rare_overflow(4, 1, 2), rare_overflow(4, INT_MAX, -1));
  printf("%a %a\n", floats(3, 1, 3), floats(0, 1, 0));
  printf("%d %d %d\n", early_exit(3, &scale), early_exit(30, &scale), early_exit(0, NULL));
}
