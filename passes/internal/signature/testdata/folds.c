// This compiles and links only while GCC folds what it does without the passes.
#include <stdio.h>
#include <stdlib.h>

void not_folded(void);
__attribute__((error("too large"))) void too_large(void);
__attribute__((noipa)) int io(int n) { return n; }
__attribute__((noipa)) int any(void) { return 5; }
#define WORK8 io(1), io(2), io(3), io(4), io(5), io(6), io(7), io(8)
#define WORK WORK8, WORK8, WORK8, WORK8, WORK8, WORK8

// GCC inlines this early only because a call with arguments costs nearly as much.
static int between(int low, int high) {
  int n = any();
  if (n < low || high < n) n = low;
  return n;
}
#define DIGITS(most, low, high) if (sprintf(text, "%.hhi", between(low, high)) > most) not_folded(); io(between(low, high));
__attribute__((noinline)) static void ranges(void) {
  char text[8];
  DIGITS(1, 0, 1) DIGITS(1, 0, 1) DIGITS(2, 1024, 1034) DIGITS(2, 1024, 1034) DIGITS(3, 0, 120)
}

static inline __attribute__((always_inline)) void check(int n) { if (__builtin_constant_p(n) && n > 8) too_large(); }
static int checked(int n) { WORK; if (io(0)) check(n); return n; }
static int is_known(int n) { WORK; return __builtin_constant_p(n); }
static long room(char *p) { WORK; return __builtin_object_size(p, 0); }
char small[4], large[8];

// Its one call is inlined, and must stay the only one.
static int immediate(const int *p) { int r; int n = *p; WORK; __asm__("mov %1, %0" : "=r"(r) : "i"(n)); return r; }
static int calls_once(int mode) { int four = 4; WORK; return immediate(&four) + mode; }
static int asserts(int a, int b) { WORK; if (a != b + 1) not_folded(); return a; }
static int calls_asserts(int mode) { int n = any(); WORK; return asserts(n + 1, n) + mode; }

__attribute__((noinline, alloc_size(1))) static char *allocate(int n) { return malloc(io(n)); }
__attribute__((noinline, const)) static int same(int n, int k) { return io(n + k); }
__attribute__((noinline, pure)) static int peek(const int *p, int k) { return io(*p + k); }
__attribute__((noinline, returns_nonnull)) static char *never_null(int n) { return small + io(n); }

int main(int argc, char **argv) {
  ranges(), calls_asserts(1), calls_asserts(2);
  char *first = allocate(24), *second = allocate(32);
  if (__builtin_object_size(first, 0) != 24 || __builtin_object_size(second, 0) != 32) not_folded();
  if (!never_null(1) || !never_null(2)) not_folded();
  if (same(argc, 1) != same(argc, 1) || peek(&argc, 2) != peek(&argc, 2)) not_folded();
  printf("%d %d %d %d %ld %ld\n", checked(1), checked(99), is_known(1), is_known(2), room(small), room(large));
  printf("%d %d %d %d\n", calls_once(1), calls_once(2), same(argc, 3), peek(&argc, 4));
}
