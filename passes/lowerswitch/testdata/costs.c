#define ARM(n) case n: x = x * (n) + 1; break;
#define FIVE(n, step) ARM(n) ARM(n + step) ARM(n + 2 * step) ARM(n + 3 * step) ARM(n + 4 * step)

int few(int k, int x) {
  switch (k) { FIVE(1, 1) }
  return x;
}

int sparse(int k, int x) {
  while (x < 99) switch (k++) { FIVE(1, 1000) FIVE(9000, 1000) }
  return x;
}

int many(int k, int x) {
  switch (k) { FIVE(1, 1) FIVE(6, 1) }
  return x;
}

static int inlined(int k, int x) {
  switch (k) { FIVE(1, 1) }
  return x;
}

int in_loop(int k, int x) {
  while (x < 99) switch (k++) { FIVE(1, 1) }
  return inlined(k, x);
}
