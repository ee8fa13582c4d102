// Counters, bounds, indexes and sums of types that passes cannot compute with.
#include <stdio.h>
#define TEST __attribute__((noipa))
unsigned a[20][20];

#define ALL(name, T)                                                                              \
  TEST long name##_counter(T n, T m, T k) {                                                       \
    long s = 0;                                                                                   \
    for (T j = 0; j < n; j++)                                                                     \
      for (T i = 0; i < n; i += 2) s += i < m ? a[i][j] : (long)(k / 3 + (k << 1) + (1 << k));    \
    return s;                                                                                     \
  }                                                                                               \
  TEST long name##_sum(int n, T k, int x) {                                                       \
    T s = 0, last = 1;                                                                            \
    for (int j = 0; j < n; j++)                                                                   \
      for (int i = 0; i < n; i++) s ^= (T)(a[i][j] & 7) + (T)x;                                   \
    for (int i = 0; last = (T)(k + (T)x), i < n; i++) a[k][i] += (T)i < k ? (long)k : (long)last; \
    return (long)s + (long)last + (long)k;                                                        \
  }                                                                                               \
  TEST long name##_index(int n, T k) {                                                            \
    for (int j = 0; j < (int)k; j++)                                                              \
      for (int i = 0; i < n; i = (T)i + 1) a[(T)i + k][(T)j] += a[k][3wb];                        \
    for (int i = 0; i < 40; i++)                                                                  \
      if (i < 5) a[(T)i][1uwb]++;                                                                 \
    return a[3][1];                                                                               \
  }
ALL(narrow, unsigned _BitInt(5))
ALL(word, _BitInt(32))
ALL(odd, _BitInt(37))
ALL(wide, _BitInt(200))

#define RUN(name) printf("%ld\n", name##_counter(9, 4, 2)), printf("%ld\n", name##_sum(9, 3, 2)), printf("%ld\n", name##_index(7, 2))
int main(void) {
  for (int k = 0; k < 400; k++) a[k / 20][k % 20] = k * 7;
  RUN(narrow), RUN(word), RUN(odd), RUN(wide);
}
