// None of this compiles unless GCC works out the constants.
#include <emmintrin.h>
#include <stdio.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define CASE __attribute__((noipa)) static int
#define HOOK __attribute__((noipa, used, no_instrument_function))

HOOK void on_pointer(void *p, const char *where) {}
HOOK void on_loop(const char *where) {}
HOOK void on_burst(const void *p, size_t size) {}
HOOK int on_call(const char *callee, const char *where) { return 0; }

__attribute__((error("not folded"), noreturn)) void build_bug(void);
__attribute__((warning("not folded"))) void build_warning(void);
void undefined_function(void);
#define BUILD_BUG_ON(condition) do if (condition) build_bug(); while (0)

INLINE int immediate(int c) {
  int r;
  __asm__("mov %1, %0" : "=r"(r) : "n"(c));
  return r;
}

struct field { int kind, shift; };

INLINE void init(struct field *f, int shift) { int *p = &f->shift; *p = shift; }
INLINE int shift_of(const struct field *f) { const int *p = &f->shift; return *p; }

CASE through_helpers(void) {
  struct field f;
  init(&f, 1);
  return immediate(shift_of(&f));
}

static struct field never_written = {0, 2};
CASE from_a_static(void) { const int *p = &never_written.shift; return immediate(*p); }
CASE names_the_static(void) { const int *p = &never_written.kind; return *p; }

CASE forwarded(struct field *f, char **p) {
  f->shift = 3;
  char *volatile unused = *p + 1;
  (void)unused;
  return immediate(f->shift);
}

static int log2_of(int n) {
  int log = 0;
  for (; n > 1; n /= 2) log++;
  return log;
}
CASE from_a_loop(void) { return immediate(log2_of(16)); }

CASE unrolled(const int *p) {
  int sum = 0;
  for (int i = 0; i < 3; i++) sum += immediate(i) * p[i];
  return sum;
}

// It is inlined only so long as it is small.
static inline int small(int c, char **p) { return immediate(c) + *(p[0] + 1) + *(p[1] + 1) + *(p[2] + 1); }
CASE inlined(char **p) { return small(1, p) + small(2, p) + small(3, p); }

INLINE void check(const struct field *f) { BUILD_BUG_ON(shift_of(f) > 8); }
INLINE void unsupported(void) { build_warning(); }
CASE asserted(void) {
  struct field f = {0, 7}, g = {0, 0};
  check(&f);
  if (shift_of(&g)) unsupported();
  return 7;
}

INLINE int constant_only(int n) {
  if (!__builtin_constant_p(n)) undefined_function();
  return n;
}
INLINE int deref(int *p) { int *q = p + 1; return *q; }
CASE linked(void) { int a[] = {0, 8}; return constant_only(deref(a)); }

INLINE int second(int *p) { int *q = p + 1; return *q; }
CASE told(void) { int a[] = {0, 1}; int n = second(a); return 8 + __builtin_constant_p(n); }

INLINE int third(int *p) { int *q = p + 2; return *q; }
CASE intrinsic(__m128i v) { int a[] = {0, 0, 1}; return _mm_extract_epi16(v, third(a)); }

INLINE int length_of(const char *s) { return immediate(strlen(s)); }
CASE from_a_call(void) { return length_of("eleven char"); }

// These need nothing of the optimiser that a hook could spoil.
INLINE int either(int n) { return __builtin_constant_p(n) ? immediate(n) : n; }
CASE sturdy(const int *p, int n) {
  struct field f = {n, 6};
  int sum = immediate(6), sign = __builtin_constant_p(f.kind >= 0) && f.kind >= 0;
  BUILD_BUG_ON(((sign + 2) & 2) == 0);
  for (int i = 0; i < n; i++) sum += either(p[i]);
  return sum;
}

int main(void) {
  static const int numbers[] = {1, 1, 2};
  struct field f;
  char *zeros[] = {"\0", "\0", "\0"};
  printf("%d %d %d %d %d %d ", through_helpers(), from_a_static() + names_the_static(), forwarded(&f, zeros), from_a_loop(), unrolled(numbers), inlined(zeros));
  printf("%d %d %d %d %d %d\n", asserted(), linked(), told(), intrinsic(_mm_set1_epi16(10)), from_a_call(), 2 + sturdy(numbers, 3));
}
