// Each function keeps a value in a register that the hooks below overwrite.
#include <stdio.h>
#include <stdlib.h>

#if defined __x86_64__
#define A "rdi"
#define B "rsi"
#define ADD "add %1, %0"
#define MOVE "mov %1, %0"
#define JUMP "jmp %l[on]"
#define SPOIL __asm__ volatile("mov $-1, %%rdi; mov $-1, %%rsi" ::: A, B)
#elif defined __i386__
#define A "ecx"
#define B "edx"
#define ADD "add %1, %0"
#define MOVE "mov %1, %0"
#define JUMP "jmp %l[on]"
#define SPOIL __asm__ volatile("mov $-1, %%ecx; mov $-1, %%edx" ::: A, B)
#else
#define A "x1"
#define B "x2"
#define ADD "add %0, %0, %1"
#define MOVE "mov %0, %1"
#define JUMP "b %l[on]"
#define SPOIL __asm__ volatile("mov x1, -1; mov x2, -1" ::: A, B)
#endif

#define HOOK __attribute__((noipa, used, no_instrument_function))
#define CASE __attribute__((noipa)) static long
#define INLINE static inline __attribute__((always_inline))

static volatile int hooks;
HOOK void on_pointer(void *p, const char *where) { hooks++; SPOIL; }
HOOK void on_loop(const char *where) { hooks++; SPOIL; }
HOOK void on_burst(const void *p, size_t size) { hooks++; SPOIL; }
HOOK int on_call(const char *callee, const char *where) { hooks++; SPOIL; return 0; }

CASE inputs(long x, char *p) {
  register long a __asm__(A) = x;
  register char *b __asm__(B) = p + 1;
  __asm__(ADD : "+r"(a) : "r"(b));
  return a - (long)p;
}

CASE outputs(char *p) {
  register char *a __asm__(A);
  register char *b __asm__(B);
  __asm__(MOVE : "=r"(a) : "r"(p + 3));
  __asm__(MOVE : "=r"(b) : "r"(p + 1));
  return a - b;
}

CASE unread_outputs(char *p) {
  register char *a __asm__(A);
  register char *b __asm__(B);
  __asm__ volatile("" : "=r"(a), "=r"(b));
  return *p;
}

CASE round_a_loop(const long *p, int n) {
  register long a __asm__(A) = 0;
  for (int i = 0; i < n; i++) __asm__(ADD : "+r"(a) : "r"(p[i]));
  return a;
}

CASE across_a_loop(const long *p, int n) {
  register long a __asm__(A) = 5;
  long sum = 0;
  for (int i = 0; i < n; i++) sum += p[i];
  __asm__(ADD : "+r"(sum) : "r"(a));
  return sum;
}

CASE on_one_branch(char *p, int which) {
  register long a __asm__(A) = 7;
  char *q = which ? p + 1 : p + 2;
  long r = 0;
  if (which) __asm__(MOVE : "=r"(r) : "r"(a));
  return r + *q;
}

CASE past_a_goto(char *p) {
  register long a __asm__(A) = 9;
  long r;
  __asm__ goto(JUMP :::: on);
  return -1;
on:
  p += 2;
  __asm__(MOVE : "=r"(r) : "r"(a));
  return r + *p;
}

// These are inlined to where a variable is live.
INLINE char *skip(char *p) { return p + 1; }
INLINE char *skip_two(char *p) { return skip(skip(p)); }
INLINE long count_down(int n) {
  long sum = 0;
  while (n) sum += n--;
  return sum;
}

CASE around_helpers(char *p, int n) {
  register long a __asm__(A) = 4;
  register long b __asm__(B) = *skip_two(p) + count_down(n);
  __asm__(ADD : "+r"(a) : "r"(b));
  return a;
}

// GCC finds the callee only once it has inlined these.
INLINE long second(const long *p) {
  const long *next = p + 1;
  return *next;
}
INLINE long apply(long (*get)(const long *), const long *p) { return get(p); }

INLINE long add_to(long (*get)(const long *), const long *p) {
  register long a __asm__(A) = 5;
  register long b __asm__(B) = get(p) + apply(get, p);
  __asm__(ADD : "+r"(a) : "r"(b));
  return a;
}

CASE through_a_pointer(const long *p) {
#ifdef __OPTIMIZE__
  return add_to(second, p);
#else
  return 9;
#endif
}

INLINE long wrapper(long x) {
  register long a __asm__(A) = x;
  long r;
  __asm__ volatile(MOVE : "=r"(r) : "r"(a));
  return r;
}

// Once the loop is unrolled, the second store to the variable looks redundant.
CASE set_twice(long x) {
  long sum = 0;
#pragma GCC unroll 2
  for (int i = 0; i < 2; i++) sum += wrapper(x);
  return sum;
}

// No variable is live at the hooks here, so they must run.
CASE between(const long *p, int n) {
  long sum = 0;
  for (int i = 0; i < n; i++) {
    register long a __asm__(A) = p[i];
    __asm__(ADD : "+r"(sum) : "r"(a));
  }
  return sum;
}

int main(void) {
  static char text[] = {10, 20, 30, 40};
  static const long numbers[] = {1, 2, 3};
  printf("%ld %ld %ld %ld %ld ", inputs(2, text), outputs(text), unread_outputs(text), round_a_loop(numbers, 3), across_a_loop(numbers, 3));
  printf("%ld %ld %ld %ld ", on_one_branch(text, 1), past_a_goto(text), around_helpers(text, 3), set_twice(21));
  printf("%ld ", through_a_pointer(numbers));
  int before = hooks;
  printf("%ld\n", between(numbers, 3));
  if (getenv("HOOKS") && hooks == before) puts("no hook ran");
}
