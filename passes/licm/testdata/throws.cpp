extern "C" int printf(const char *, ...);
#define TEST extern "C" __attribute__((noipa))

TEST void check(int i) {
  if (i == 2) throw i;
}

TEST int caught_inside(int n, unsigned a) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) try {
      check(i);
      sum += a * 3; // want "hoisted mul"
    } catch (...) {
      sum++;
    }
  return sum;
}

// Under -fnon-call-exceptions.
TEST int faulting(int n, int *p) {
  int sum = 0;
  try {
    for (int i = 0; i < n; i++)
      sum += *p; // want "it may throw"
  } catch (...) {
    return -1;
  }
  return sum;
}

int main() {
  int x = 4;
  printf("%d %d\n", caught_inside(5, 2), faulting(3, &x));
}
