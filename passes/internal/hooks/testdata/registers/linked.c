// For -flto, which inlines second() to where a variable is live.
#include <stdio.h>

// The link must reserve both before it compiles rest(), which uses only one.
register long *top __asm__("r14");
register long total __asm__("rbx");

long second(long *v);

__attribute__((noipa)) long add(long *v) {
  register long a __asm__("rdi") = 5;
  register long b __asm__("rsi") = second(v);
  __asm__("add %1, %0" : "+r"(a) : "r"(b));
  return a;
}

static void nothing(int *guard) {}

__attribute__((noipa)) long add_guarded(long *v) {
  __attribute__((cleanup(nothing))) int guard = 0;
  register long a __asm__("rdi") = 5;
  long b = second(v);
  __asm__("add %1, %0" : "+r"(a) : "r"(b));
  return a;
}

long stack[16];
__attribute__((noinline)) static void push(long *p) { *top++ = *p, total++; }
__attribute__((noinline)) static void pop(long *p) { *p = *--top, total += 2; }
__attribute__((noinline)) static long rest(const long *p) { return *p + ++total; }

__attribute__((noinline)) long run(int n) {
  long t = 0, o;
  for (long i = 0; i < n; i++) push(&i), t += total * 3 + top[-1];
  for (int i = 0; i < n; i++) pop(&o), t += o + total, t += rest(&o);
  for (int i = 0; i < n; i++) t += total, total += i;
  return t;
}

int main(void) {
  long v[] = {1, 2}, *old_top = top, old_total = total;
  top = stack, total = 0;
  long t = run(5);
  top = old_top, total = old_total;
  printf("%ld %ld %ld\n", add(v), add_guarded(v), t);
}
