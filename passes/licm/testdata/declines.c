#include <fenv.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#define TEST __attribute__((noipa))

int shared = 1, table[8] = {1, 2, 3, 4, 5, 6, 7, 8}, flag, sum;
extern int nickname __attribute__((alias("shared"))), absent __attribute__((weak));
volatile int port = 2;
jmp_buf back;

TEST void bump(void) { shared++; }
TEST void stop(void) { exit(0); }
TEST int peek(int *p) { return *p; }

TEST void aliased(int n, int *to, int *from) {
  for (int i = 0; i < n; i++)
    *to = i + *from; // want "load not hoisted: the loop may write there"
}

TEST void written_in_another_iteration(int k) {
  for (int i = 0; i < 8; i++)
    table[i] = table[k] + 1; // want "may write there"
}

TEST void other_name(int n) {
  while (n--)
    nickname = shared + 1; // want "may write there"
}

TEST int call(int n, int s) {
  while (n--) {
    s += shared; // want "may write there"
    bump();
  }
  return s;
}

TEST int atomic(int n, int s) {
  while (n--) {
    s += shared; // want "may write there"
    s += __atomic_load_n(&flag, __ATOMIC_ACQUIRE);
  }
  return s;
}

TEST int barrier(int n, int s) {
  while (n--) {
    s += shared; // want "may write there"
    __asm__ volatile("" ::: "memory");
  }
  return s;
}

TEST int is_volatile(int n, int s) {
  while (n--)
    s += port; // want "it is volatile"
  return s;
}

TEST int conditional(int n, int s, int *p, int d, int k) {
  while (n--)
    if (n > 100) {
      s += *p;       // want "load not hoisted: it is not sure to run"
      s += 7 / d;    // want "div not hoisted: it is not sure to run"
      s += table[k]; // want "not sure to run"
      s += 1 << k;   // want "not sure to run"
      s += absent;   // want "not sure to run"
    }
  return s;
}

TEST int after_break(int n, int s, int *p) {
  while (n--) {
    if (n < 100) break;
    s += *p; // want "not sure to run"
  }
  return s;
}

TEST int after_inner_loop(int n, unsigned s, int d) {
  while (n--) {
    while (s % 8) s += 2;
    s += 8u % (unsigned)d; // want "hoisted convert" "rem not hoisted: it is not sure to run"
  }
  return s;
}

TEST int uninitialised(int n, int s, int known) {
  int x;
  if (known) x = s;
  while (n--)
    if (known) s += x ^ 5; // want "not sure to run"
  return s;
}

TEST int scoped(int n, int k, int s) {
  while (n--) {
    int cells[4] = {n, n, n, n};
    s += peek(&cells[k]); // want "lives for one iteration"
  }
  return s;
}

TEST double rounding(double a, double b, double s) {
  for (int i = 0; i < 2; i++) {
    s += a / b; // want "floating-point environment"
    fesetround(i ? FE_TONEAREST : FE_UPWARD);
  }
  return s;
}

TEST int jumps(int n, int a) { // want "abnormal edges"
  for (int i = 0; i < n; i++)
    if (!setjmp(back)) sum += a * a;
  return sum;
}

TEST int irreducible(int n, int a, int s) {
  if (n & 1) goto middle;
  while (n-- > 0) {
    s++;
  middle:
    s += a * a;
  }
  return s;
}

TEST int never_returns(int n, int s, int d) {
  while (n--) {
    stop();
    s += 7 / d; // want "not sure to run"
  }
  return s;
}

int main(void) {
  aliased(5, &shared, &shared);
  written_in_another_iteration(3);
  other_name(3);
  printf("%d %d\n", shared, table[7]);
  printf("%d\n", call(3, 0));
  printf("%d %d %d\n", atomic(3, 0), barrier(3, 0), is_volatile(3, 0));
  printf("%d %d\n", conditional(3, 0, NULL, 0, 1 << 30), after_break(3, 0, NULL));
  printf("%d %d %d\n", after_inner_loop(2, 2, 4), uninitialised(3, 1, 0), scoped(4, 2, 0));
  printf("%a\n", rounding(1, 3, -1.0 / 3));
  printf("%d %d\n", jumps(3, 2), irreducible(3, 2, 0));
  return never_returns(1, 0, 0);
}
