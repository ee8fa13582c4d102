// The code that each pass looks for, on types that the IR does not model or cannot compute with.
// The program prints what it computes.
#include <stdio.h>
#include <stdlib.h>

#define OPAQUE __attribute__((noipa))

// When it optimises, plain GCC 16 loses one of two wide _BitInt values that a loop swaps.
#ifdef __OPTIMIZE__
#define CAN_SWAP(T) (sizeof(T) <= 32)
#else
#define CAN_SWAP(T) 1
#endif

static int grid[9][9], cells[32];
static volatile int one = 1;

// Arguments, results, loads, stores, phis and invariants. MAKE turns an int into a T, and SHOW back.
#define VALUES(N, T, MAKE, SHOW)                                                           \
  static T table_##N[9][9], global_##N;                                                    \
  struct pair_##N { T a, b; };                                                             \
  static T by_pointer_##N(const T *p, const struct pair_##N *q) { return *p + q->a * q->b; } \
  static void by_result_##N(T x, T *out) { *out = x + x; }                                 \
  static T unused_result_##N(T x) { return global_##N = x; }                               \
  static T by_constant_##N(T x, T k, int n) { return n ? x * k : x; }                      \
  OPAQUE static T loop_##N(const T *restrict p, T *restrict q, T x, T y, int n) {          \
    for (int i = 0; i < n; i++) {                                                          \
      T old = x;                                                                           \
      if (CAN_SWAP(T)) x = y, y = old;                                                     \
      if (i & 1) q[i] = p[i] + global_##N * MAKE(1);                                       \
    }                                                                                      \
    return x - y;                                                                          \
  }                                                                                        \
  OPAQUE static T columns_##N(T k) {                                                       \
    T sum = MAKE(0);                                                                       \
    for (int j = 0; j < 2; j++)                                                            \
      for (int i = 0; i < 2; i++) table_##N[i][j] += k * k;                                \
    for (int j = 0; j < 2; j++)                                                            \
      for (int i = 0; i < 2; i++) sum += table_##N[i][j];                                  \
    return sum;                                                                            \
  }                                                                                        \
  OPAQUE T fallible_##N(T x) { return x; }                                                 \
  static void values_##N(void) {                                                           \
    T x = MAKE(one), out, *heap = malloc(4 * sizeof(T));                                   \
    struct pair_##N pair = {MAKE(2), MAKE(3)};                                             \
    by_result_##N(by_pointer_##N(&x, &pair), &out);                                        \
    unused_result_##N(by_constant_##N(x, MAKE(2), 1));                                     \
    T swapped = loop_##N(table_##N[0], table_##N[1], MAKE(2), x, 4 * one);                 \
    printf(#N " %d %d %d %d %d\n", SHOW(out), SHOW(swapped), SHOW(table_##N[1][3]),        \
           SHOW(columns_##N(x)), SHOW(fallible_##N(global_##N)));                          \
    free(heap);                                                                            \
  }

// As a counter and a limit.
#define ORDERED(N, T)                                                                      \
  VALUES(N, T, (T), (int))                                                                 \
  OPAQUE static int counted_##N(const int *p, T from, T n) {                               \
    int sum = 0;                                                                           \
    for (T i = from; i < n; i += (T)1) sum += p[(int)i] + (long)n;                         \
    for (T j = 0; j < (T)3; j += (T)1)                                                     \
      for (T i = 0; i < n; i += (T)1) grid[(int)i][(int)j] += (long)n;                     \
    return sum + grid[2][1];                                                               \
  }                                                                                        \
  static void ordered_##N(void) { values_##N(), printf("%d\n", counted_##N(cells, one, 7)); }

// In a switch, an index, an offset and a size. TOP is near the end of the type's range.
#define INTEGER(N, T, TOP)                                                                 \
  ORDERED(N, T)                                                                            \
  static inline int choose_##N(T x) {                                                      \
    switch (x) {                                                                           \
      case 0: return 3;                                                                    \
      case 2 ... 4: return 5;                                                              \
      case 7:                                                                              \
      case 8: return 9;                                                                    \
      case TOP: return 11;                                                                 \
    }                                                                                      \
    return -1;                                                                             \
  }                                                                                        \
  OPAQUE static int chosen_##N(T x) { return choose_##N(x); }                              \
  OPAQUE static int widened_##N(T x) {                                                     \
    switch ((int)x) { case 1: return 4; case 5: return one; case 9: return 2; }            \
    return 0;                                                                              \
  }                                                                                        \
  static int null_unless_##N(const int *p, T x) {                                          \
    switch (x) { case 2: case 5: return 0; default: return *p; }                           \
  }                                                                                        \
  OPAQUE static int indexed_##N(const int *p, T n) {                                       \
    int sum = p[n] + cells[(T)3] + *(p + (T)2), scratch[n], *heap = malloc((T)4 * n);      \
    for (T i = 0; i < n; i++) sum += p[i] + (scratch[i] = heap[i] = cells[i + n]);         \
    return free(heap), sum + scratch[(T)1];                                                \
  }                                                                                        \
  static void integer_##N(void) {                                                          \
    ordered_##N();                                                                         \
    for (int i = -1; i < 10; i++) printf("%d %d ", chosen_##N(i), widened_##N(i));         \
    printf("%d %d %d %d %d\n", chosen_##N(TOP), chosen_##N(TOP - 1), choose_##N(3),        \
           null_unless_##N(NULL, 5), indexed_##N(cells, 5));                               \
  }

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef enum __attribute__((packed)) { NONE, MANY = 200 } tiny;
#define INTS(n) ((ints){n, n, n, n})
#define FLOATS(n) ((floats){n, n, n, n})
#define LANE(v) (int)(v)[2]

INTEGER(i128, __int128, ((__int128)1 << 100))
INTEGER(tiny, tiny, 200)
ORDERED(f80, long double)
ORDERED(f128, _Float128)
ORDERED(d64, _Decimal64)
VALUES(complex, _Complex double, (_Complex double), (int))
VALUES(complex_int, _Complex int, (_Complex int), (int))
VALUES(ints, ints, INTS, LANE)
VALUES(floats, floats, FLOATS, LANE)
#ifdef __FLT16_MAX__
ORDERED(f16, _Float16)
#endif
#ifdef __BITINT_MAXWIDTH__
INTEGER(u5, unsigned _BitInt(5), 31)
INTEGER(s37, _BitInt(37), -68719476735)
INTEGER(u100, unsigned _BitInt(100), 0xffffffffffffffffffffuwb)
INTEGER(s300, _BitInt(300), ((_BitInt(300))1 << 290))
ORDERED(bf16, __bf16)
#endif

int main(void) {
  for (int i = 0; i < 32; i++) cells[i] = i * i;
  integer_i128(), integer_tiny(), ordered_f80(), ordered_f128(), ordered_d64();
  values_complex(), values_complex_int(), values_ints(), values_floats();
#ifdef __FLT16_MAX__
  ordered_f16();
#endif
#ifdef __BITINT_MAXWIDTH__
  integer_u5(), integer_s37(), integer_u100(), integer_s300(), ordered_bf16();
#endif
}
