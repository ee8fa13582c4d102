// Plain GCC unrolls these loops, and then needs no symbol for what is in them.
typedef unsigned long long u64;
double sqrt(double), pow(double, double);
void bad_sum(void);

u64 halves(u64 x) {
  u64 sum = 0, divisor = 1;
  for (int i = 0; i < 3; i++) sum += x / divisor, divisor *= 2;
  return sum;
}

static u64 divide(u64 x, u64 by) { return x / by; }

u64 halves_by_call(u64 x) {
  u64 sum = 0;
  for (int i = 0; i < 3; i++) sum += divide(x, 1 << i);
  return sum;
}

double roots(void) {
  double sum = 0;
  for (int i = 1; i < 4; i++) sum += sqrt(i * i);
  return sum;
}

static double series(double x, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++) sum += pow(x, i);
  return sum;
}

double powers(double x) { return series(x, 3); }

static int total(const int *p, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += p[i];
  return sum;
}

void three(void) {
  int v[] = {1, 2, 3};
  if (total(v, 3) != 6) bad_sum();
}

void two(void) {
  int v[] = {4, 2, 3};
  if (total(v, 2) != 6) bad_sum();
}
