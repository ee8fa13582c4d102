#define ARM(n) case n: x = x * (n) + 1; break;
#define THREE(n, step) ARM(n) ARM(n + step) ARM(n + 2 * step)

int few(int k, int x) {
  switch (k) { THREE(1, 1) }
  return x;
}

int sparse(int k, int x) {
  while (x < 99) switch (k++) { THREE(1, 1000) THREE(9000, 1000) THREE(20000, 1000) }
  return x;
}

int dense(int k, int x) {
  switch (k) { THREE(1, 1) ARM(4) }
  return x;
}
