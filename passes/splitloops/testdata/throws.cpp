extern "C" int printf(const char *, ...);
#define TEST __attribute__((noipa))

TEST void check(int i) {
  if (i % 3 == 2) throw i;
  printf("%d\n", i);
}

TEST void passes_through(int n) {
  for (int i = 0; i < n; i++) check(i); // want "split in two"
}

TEST int caught_outside(int n) {
  int i = 0;
  try {
    for (; i < n; i++) check(i); // want "several exits"
  } catch (...) {
  }
  return i;
}

int main() {
  printf("%d\n", caught_outside(9));
  try {
    passes_through(4);
  } catch (int i) {
    printf("caught %d\n", i);
  }
}
