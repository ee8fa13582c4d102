// Loops for which a 32-bit target has no instruction to count the iterations.
typedef unsigned long long u64;
void see(unsigned);
unsigned data[64][64];

unsigned wide_division(const unsigned *k, unsigned n) {
  unsigned a = 0;
  while (n > 12) { a = a * 3 + *k; k += 3; n -= 12; }
  return a;
}

#define LOOPS(name, T, step)                                                                  \
  void name##_up(T i, T n) { for (; i < n; i += step) see(i); }                               \
  void name##_down(T i, T n) { for (; i >= n; i -= step) see(i); }                            \
  void name##_equal(T i, T n) { do see(i); while ((i += step) != n); }                        \
  T name##_last(T i, T n) { for (; i < n; i += step) data[0][i & 63]++; return i; }           \
  void name##_fixed(void) { for (T i = 0; i < 6000; i += step) data[0][i & 63] += i; }        \
  unsigned name##_turn(T n, T m, unsigned s) {                                                \
    for (T i = 0; i < n; i += step) s = i < m ? s * 5 : s + data[0][s & 63];                  \
    return s;                                                                                 \
  }
LOOPS(int3, int, 3)
LOOPS(wide1, long long, 1)
LOOPS(wide4, long long, 4)
LOOPS(wide7, long long, 7)

struct triple { int x, y, z; };
int pointers(struct triple *p, struct triple *end, int s) {
  for (; p != end; p++) s += p->x;
  return s;
}

unsigned wide_nest(long long n, long long m, unsigned s) {
  for (long long j = 0; j < n; j += 3)
    for (long long i = 0; i < m; i += 5) s += data[i][j];
  return s;
}

// GCC drops these divisions where they stand.
void small_dividend(int n, u64 x) {
  for (int i = 0; i < n; i++)
    if (x < 1000) see(x / 1000 + i);
}

static inline unsigned fold_or_shift(int n, u64 x, int exact, unsigned s) {
  for (int i = 0; i < n; i++) s += exact ? x / 1000 : x >> 10;
  return s;
}
unsigned shifted(int n, u64 x) { return fold_or_shift(n, x, 0, 0); }

// GCC needs no call for these as they stand.
void clear(unsigned *p) { for (int i = 0; i < 24; i++) p[i] = 0; }
void copy(unsigned *restrict p, unsigned *restrict q) { for (int i = 0; i < 24; i++) p[i] = q[i]; }
