#include <stdio.h>

namespace {
struct Noisy {
  ~Noisy() { puts("gone"); }
};

Noisy built() { return Noisy(); } // want "result kept: it is built in place"

int throws(int n) { // want "result dropped"
  Noisy guard;
  if (n) throw n;
  return n + 1;
}

struct Counter {
  int n = 0;
  Counter& bump() { return ++n, *this; } // want "result dropped"
};
}

int main() {
  Counter c;
  c.bump();
  built();
  try {
    throws(0), throws(c.n);
  } catch (int n) {
    printf("%d\n", n);
  }
}
