// From GCC 13, an assumption becomes a function, which GCC drops halfway through its passes.
static int sorted(const int *p, int n) {
  for (int i = 1; i < n; i++)
    if (p[i - 1] > p[i]) return 0;
  return 1;
}

int sum(int *p, int n) {
  __attribute__((assume(n > 0 && p[0]++ > 1 && sorted(p, n))));
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i];
  return s;
}
