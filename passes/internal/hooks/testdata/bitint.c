#include <stdio.h>

typedef _BitInt(200) huge;

// Their phis read each other.
#define SWAPS(name, type)                                     \
  __attribute__((noipa)) int name(type a, type b, int n) {    \
    for (type was; n--; b = was) was = a, a = b;              \
    return a;                                                 \
  }
SWAPS(swap_huge, huge)
SWAPS(swap_odd, _BitInt(37))

__attribute__((noipa)) int counted(const int *p, _BitInt(32) n, huge from) {
  int s = 0;
  for (_BitInt(32) i = 0; i < n; i++) s += p[i];
  for (int i = 0; i < (int)n; i++) s += p[from + i] - p[i + (_BitInt(64))from];
  return s;
}

__attribute__((noipa)) int elements(const huge *p, int n) {
  huge s = 0;
  for (int i = 0; i < n; i++) s += p[i];
  return s;
}

__attribute__((noipa)) _BitInt(70) wide(void) { return 7; }

int main(void) {
  static const int cells[] = {1, 2, 3, 4};
  static const huge large[] = {5, 15};
  printf("%d %d %d %d %d\n", swap_huge(1, 2, 3), swap_odd(1, 2, 4), counted(cells, 4, 0), elements(large, 2), (int)wide());
}
