#include <cstdio>

extern "C" __attribute__((noipa)) void check(int n) {
  if (n > 1) throw n;
}
volatile int calls;

// Once this is inlined, GCC knows the argument.
static inline int later(int n, int stop) {
  try {
    check(n + calls);
  } catch (int caught) {
    return caught + stop;
  }
  return 0;
}

static inline __attribute__((always_inline)) int at_once(int n) {
  try {
    check(n + calls);
  } catch (int caught) {
    return caught;
  }
  return 0;
}

int main() { std::printf("%d\n", later(0, 1) + at_once(0) + at_once(1)); }
