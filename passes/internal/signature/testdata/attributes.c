// What these functions may do, their callers may not.
#include <stdio.h>
#include <stdlib.h>

__attribute__((no_sanitize_address)) static int peek(int *p) { return p[1]; }
__attribute__((no_sanitize("address"))) static void poke(int *p) { p[1] = 4; }

struct mixed { float f; int n; };
static int reads(double *p) { return *p; }
static void writes(float *p) { *p = 2; }
static int sums(struct mixed m) { return m.f + m.n; }

__attribute__((target("general-regs-only"))) int no_floats(double *d, float *f, struct mixed *m) {
  writes(f);
  return reads(d) + sums(*m);
}

int main(void) {
  int *one = malloc(sizeof *one);
  poke(one);
  double d = 7;
  float f;
  int sum = no_floats(&d, &f, &(struct mixed){1, 2});
  printf("%d %d %g\n", peek(one), sum, f);
  free(one);
}
