// Plain GCC finds nothing to warn of in these, and folds what must be folded.
#include <stdio.h>
#include <string.h>
int more(int);
void use(long), text(const char *);
void never(void), forbidden(void) __attribute__((error("not folded")));
#define IMMEDIATE(x) __asm__ volatile("" : : "i"(x))

int set_in_loop(int n) {
  int x;
  if (n <= 0) return 0;
  for (int i = 0; i < n; i++) x = more(i);
  return x;
}

int set_first_time(int n, int s) {
  int last;
  for (int i = 0; i < n; i++) {
    if (i > 0) s += last;
    last = s * i;
  }
  return s;
}

int array_set_in_loop(int n) {
  int a[8];
  if (n <= 0 || n > 8) return 0;
  for (int i = 0; i < n; i++) a[i] = more(i);
  return a[0];
}

static void fill(int *p, int n) { for (int i = 0; i < n; i++) p[i] = more(i); }
int filled(void) { int a[4]; fill(a, 4); return a[0] + a[3]; }
int filled_one(int n) { int x = 0; fill(&x, n); return x; }

static inline void bytes(char *p, int n, int k) { for (int i = 0; i < n; i++) p[i] = i * k; }
void one_byte(int n) { char c[1]; bytes(c, n, 3); text(c); }
void few_bytes(int n) { char c[3]; bytes(c, n, 5); text(c); }
void many_bytes(int n) { char c[6]; if (n > 3) bytes(c, n, 7), text(c); }

struct short_arrays { int one[1], four[4], end; } g;
void one_element(int n) { for (int i = 0; i < n; i++) g.one[i] = more(i); }
void four_elements(int n) { for (int i = 0; i < n; i++) g.four[i] += i; }
void guarded_upper_half(void) { for (int i = 0; i < 8; i++) if (more(i)) g.four[i] = i; }
void guarded_upper_half_long(void) { static int a[50]; for (int i = 0; i < 100; i++) if (more(i)) use(a[i]++); }
void guarded_lower_half(void) { static int a[50]; for (int i = 0; i < 100; i++) if (more(i)) use(a[i - 50]++); }
void backwards(int n) { for (int i = n - 1; i >= 0; i--) g.one[i] = more(i); }
void after_first(int n) { for (int i = 0; i < n; i++) if (i > 0) g.one[i - 1] = i; else g.end = 1; }
void past_turn(int n, int *flags) { for (int i = 0; i < n; i++) { if (i < 4) g.end++; if (flags[i]) g.four[i] = 1; } }

void digits(int n, unsigned char k) {
  char b[2];
  for (int i = 0; i < n; i++)
    if (k < 9) sprintf(b, "%d", k + 1), text(b);
}

#if __GNUC__ >= 12 // GCC 11 warns of this itself
void digit(unsigned char k) {
  char b[2];
  use(k * 3);
  if (k < 10) sprintf(b, "%d", k), text(b);
}
#endif

void counter_digit(void) {
  char b[2];
  for (int i = 0; i < 10; i++) sprintf(b, "%d", i), text(b);
}

static void extends_if(int known, int x) { if (known) use(x), use(x + 1L); }
void extended_if_set(int known) { int x; if (known) x = more(0); more(1); extends_if(known, x); }

static int mixes_if(int n, int known, int x, int s) { for (int i = 0; i < n; i++) if (known) s += more(x ^ 5); return s; }
int mixed_if_set(int n, int known) { int x; if (known) x = more(0); return mixes_if(n, known, x, 0); }

static int mixes(int n, int x, int s) { for (int i = 0; i < n; i++) s += more(i) ? x ^ 5 : 1; return s; }
int mixed_if_run(int n) { int x; if (n > 0) x = more(0); return mixes(n, x, 0); }

static void marks(int *p, int n, int m) { for (int i = 0; i < n; i++) { if (i < m) g.end++; p[i] = i; } }
void marked(int n) { int a[4] = {0}; marks(a, n, 4); use(a[n & 3]); }
void pointer_past_turn(int n) { int *p = g.four; for (int i = 0; i < n; i++, p++) { if (i < 8) g.end++; *p = i; } }
void not_first(int n) { for (int i = 0; i < n; i++) { if (i != 0) g.end++; g.one[i] = i; } }

// What follows needs GCC to fold.
void sum_is_immediate(void) { int s = 0; for (int i = 0; i < 4; i++) s += i; IMMEDIATE(s); }

static inline int power(int base, int n) { int r = 1; for (int i = 0; i < n; i++) r *= base; return r; }
void power_is_immediate(void) { IMMEDIATE(power(3, 4)); }
void other_power(void) { IMMEDIATE(power(2, 3)); }

static int bits(unsigned x) { int r = 0; for (int i = 0; i < 3; i++) r += x >> i & 1; return r; }
void bits_are_checked(void) { if (bits(5) != 2) forbidden(); }

static inline void emit(int c) { IMMEDIATE(c); }
void each_is_immediate(void) { for (int i = 0; i < 3; i++) emit(i); }

void in_range(int n) { for (int i = 0; i < n; i++) { if (i >= n || i < 0) never(); use(i); } }
void in_fixed_range(void) { for (int i = 0; i < 100; i++) { if (i >= 100) never(); use(i); } }
void last_is_limit(void) { int i; for (i = 0; i < 100; i++) use(i); if (i != 100) never(); }
void sum_is_known(void) { int s = 0; for (int i = 0; i < 100; i++) s += 2; if (s != 200) never(); }
void table_is_known(void) { int a[4], s = 0; for (int i = 0; i < 4; i++) a[i] = i; for (int i = 0; i < 4; i++) s += a[i]; if (s != 6) never(); }
void nest_is_known(void) {
  static const int a[2][2] = {{1, 2}, {3, 4}};
  int s = 0;
  for (int j = 0; j < 2; j++) for (int i = 0; i < 2; i++) s += a[i][j];
  if (s != 10) never();
}

void known_in_branch(int n, int k) { for (int i = 0; i < n; i++) if (k == 3) emit(k * 2); }
void extended_in_branch(int k) { use(k); if (k == 3) IMMEDIATE((long)k); }
static inline void emit_long(long c) { IMMEDIATE(c); }
void extended_for_callee(int k) { use(k); if (k == 3) emit_long(k); }
void extended_in_range(int k, long y) { use(k); if (k > 0 && k + y < y) never(); }

void object_size(void) {
  char b[16], *p = b;
  for (int i = 0; i < 4; i++) p += 2;
  if (__builtin_object_size(p, 0) > 16) forbidden();
  text(memset(b, 0, sizeof b));
}
