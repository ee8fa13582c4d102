#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

#define KEEP __attribute__((noipa))

KEEP long branches(int x, long y) {  // want "x is extended to 64 bits at entry, in place of 3"
  if (y > 0) return y + x;
  if (y < -5) return y * x;
  return y - x;
}

KEEP long zero(unsigned x, long y) {  // want "x is extended to 64 bits at entry, in place of 2"
  return y > 0 ? y + x : y - x;
}

KEEP long either_sign(int x, long y) {  // want "x is extended to 64 bits at entry, in place of 2"
  if (y > 0) return (unsigned long)x >> y;
  return (long)x >> -y;
}

KEEP long widths(signed char x, long y) {  // want "to 32 bits at entry" "to 64 bits at entry"
  int a = x, b = y ? x : 1;
  long c = x, d = y ? 2 : (long)x + y;
  if (y > 1) d = x;
  return (a ^ b) + c * d;
}

KEEP long copied(int x, long y) {  // want "in place of 2"
  int same = x;
  return y > 0 ? y + same : y - x;
}

KEEP long in_loop(int x, long y) {  // want "in place of 1"
  long sum = 0;
  for (long i = 0; i < y; i++) sum += i * x;
  return sum;
}

KEEP long truth(_Bool x, long y) {  // want "in place of 2"
  return y > 0 ? y + x : y - x;
}

KEEP long once(int x, long y) {
  return y + x;  // want "x is extended to 64 bits only once"
}

KEEP long assigned(int x, long y) {
  y += x;  // want "only once"
  if (y & 1) x /= 2;
  return y + x;
}

KEEP long not_extensions(long x, long y) { return y > 0 ? (short)x : (short)x / 3; }

KEEP static void halve(int* p) { *p /= 2; }

KEEP long in_memory(int x, long y) {
  y += x;  // want "x is in memory"
  halve(&x);
  return y + x;  // want "x is in memory"
}

KEEP long is_volatile(volatile int x, long y) {
  y += x;        // want "x is in memory"
  return y * x;  // want "x is in memory"
}

static jmp_buf again;
KEEP static void jump(void) { longjmp(again, 1); }

KEEP long abnormal(int x, long y) {
  long wide = x;  // want "only once"
  if (setjmp(again)) return y;
  printf("%ld\n", wide);
  wide = x;  // want "abnormal edge"
  jump();
  return 0;
}

int main(void) {
  static const int xs[] = {0, 1, -1, 200, INT_MIN, INT_MAX};
  for (int n = 0; n < 6; n++)
    for (long y = -7; y < 5; y++) {
      int x = xs[n];
      printf("%ld %ld %ld %ld %ld %ld %ld\n", branches(x, y), zero(x, y), either_sign(x, y),
             widths(x, y), copied(x, y), in_loop(x, y), truth(x, y));
      printf("%ld %ld %ld %ld %ld %ld\n", once(x, y), assigned(x, y), not_extensions(x, y),
             in_memory(x, y), is_volatile(x, y), abnormal(x, y));
    }
}
