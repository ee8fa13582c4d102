char *even(char *p, long n);

static void *pass_on(char *p, long n) { return even(p, n); }

char *odd(char *p, long n) {
  if (n == 0) return 0;
  void *result = pass_on(p, n - 1);
  return result;
}
