// At -Os plain GCC 12 warns of none of this, since it drops dead code and copies small code.
#include <stdlib.h>

int step(int), freed;

static char *next(char *p) { return p + 1; }

void dead_after_free(char *p) {
  free(p);
  char *dead = p + 1;
  (void)dead;
  next(p);
  freed++;
}

int same_cases(int k) {
  int x;
  switch (k) {
    case 0: x = 1; break;
    case 1: x = step(1); break;
    case 5: x = step(3); break;
    case 9: x = 7; break;
  }
  step(0);
  switch (k) {
    case 0: case 1: case 5: case 9: return x;
  }
  return 0;
}

static inline int total(int *p, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += p[i];
  return sum;
}

int fixed(int *p) { return total(p, 3) + total(p + 9, 4); }
int any(int *p, int n) { return total(p, n); }
