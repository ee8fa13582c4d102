static int one(void) { return 1; }
static int two(void) { return 2; }
volatile int turns = 3;

static void* resolve(void) {
  void *a = one, *b = two;
  for (int n = turns; n; n--) {
    void* old = a;
    a = b, b = old;
  }
  return a;
}

int chosen(void) __attribute__((ifunc("resolve")));

int main(void) { return chosen() != 2; }
