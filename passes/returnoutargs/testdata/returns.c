#include <stdio.h>

struct pair { int a; char b; };
int global, other;

static void single(int n, int *out) { *out = n * 2; } // want "out is returned"
static int with_result(int n, double *out) { *out = n / 4.0; return n + 1; } // want "out is returned"
static void fields(struct pair *out) { out->a = 1; out->b = 2; } // want "out is returned"
static void pointer(const char **out) { *out = "text"; } // want "out is returned"
static _Bool wide(float *out, __int128 *big) { *out = 1.5f; *big = 5; return 1; } // want "out is returned" "big is returned"

static int every_path(int n, int *out) { // want "out is returned"
  if (n < 0) return *out = -1, 0;
  *out = 0;
  for (int i = 0; i < n; i++) *out = i;
  return 1;
}

// Their callers pass one address twice, so the order of the writes shows.
static void backwards(int *first, int *second) { *second = 1; *first = 2; } // want "first is returned" "second is returned"
static void rewritten(int n, int *first, int *second) { // want "first is returned" "second is returned"
  *second = 0, *first = 0;
  if (n) *first = 3;
  *second = 4;
}

static int read_before(int *out) { int old = global; *out = old + 1; return old; } // want "out is returned"
static int own_result(int *out) { *out = 5; return 6; } // want "out is returned"
static int twice(int n) { return n * 2; }
static int harmless_call(int *out) { *out = 1; return twice(4); } // want "out is returned"

// Only the callers show that these are safe.
static void private_local(int *out) { *out = 8; global++; puts("written"); } // want "out is returned"
static void recursive(int n, int *out) { // want "out is returned"
  int below = 1;
  if (n) recursive(n - 1, &below);
  *out = below * 2;
}

int main(void) {
  int mine;
  double real;
  struct pair pair;
  const char *text;
  float extended;
  __int128 big;
  single(4, &global), fields(&pair), pointer(&text);
  other = with_result(global, &real) + wide(&extended, &big);
  printf("%d %d %g %d %d %s %g %d\n", global, other, real, pair.a, pair.b, text, extended, (int)big);
  for (int n = -1; n < 4; n += 2) other = every_path(n, &global), printf("%d %d\n", other, global);
  backwards(&global, &global), rewritten(1, &other, &other);
  printf("%d %d\n", global, other);
  other = read_before(&global);
  printf("%d %d\n", global, other);
  global = own_result(&global);
  printf("%d\n", global + harmless_call(&other));
  private_local(&mine);
  printf("%d\n", mine);
  recursive(4, &mine);
  printf("%d\n", mine);
}
