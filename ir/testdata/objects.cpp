#include <stdio.h>

struct Noisy {
  int n;
  Noisy(int n) : n(n) { printf("make %d\n", n); }
  Noisy(const Noisy &other) : n(other.n + 1) { printf("copy %d\n", n); }
  ~Noisy() { printf("drop %d\n", n); }
  virtual int twice() const { return 2 * n; }
  int plus(char c) const { return n + c; }
};
struct Empty {};
struct Big { long v[9]; };

static Noisy pass_on(Noisy x, Empty, bool fail) {
  if (fail) throw x.n;
  return x;
}

static Big fill(Big seed, short step) {
  static int calls;
#pragma GCC unroll 3
  for (long &v : seed.v) v += step + calls;
  calls++;
  return seed;
}

static int guarded(const Noisy &x, bool fail) try {
  Noisy local = pass_on(x, {}, fail);
  return local.twice();
} catch (int n) {
  return -n;
}

static void quiet(Noisy *x) noexcept { guarded(*x, true); }

int main() {
  Noisy x(1);
  auto shifted = [&](double by) { return x.plus(-3) + by; };
  quiet(&x);
  printf("%d %d %g %ld\n", guarded(x, false), guarded(x, true), shifted(0.5), fill(fill({{1, 2}}, -7), 2).v[1]);
}
