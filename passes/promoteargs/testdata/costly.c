// All of these could be promoted, but would gain nothing.
#define CALLED __attribute__((noinline)) static
struct pair { int a, b; };
int global = 1;

static int small(int *p) { return *p; } // want "GCC is likely to inline it"
CALLED __attribute__((cold)) int rare(int *p) { return *p; } // want "optimised for size"
CALLED int from_memory(int *p) { return *p; } // want "a caller would load it from memory all the same"
CALLED int by_value(struct pair p) { return p.a + p.b; } // want "GCC passes a small struct in registers"
CALLED int crowded(int *p, int a, int b, int c, int d, int e) { // want "more than 6 parameters"
  return p[0] + p[1] + a + b + c + d + e;
}

int main(void) {
  int x = 1, y = 2, z[2] = {3, 4};
  return small(&x) + small(&x) + rare(&y) + from_memory(&global) + by_value((struct pair){1, 2}) + crowded(z, 1, 2, 3, 4, 5) - 30;
}
