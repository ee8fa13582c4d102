// All of these could return their outputs, but would gain nothing.
#define CALLED __attribute__((noinline)) static
int global;

static void small(int *p) { *p = 1; } // want "GCC is likely to inline it"
CALLED void to_memory(int *p) { *p = 2; } // want "a caller would store it all the same"
CALLED long many(long *p) { p[0] = 3, p[1] = 4; return 5; } // want "would not fit in registers"

int main(void) {
  int x, y;
  long z[2];
  small(&x), small(&y), to_memory(&global);
  long own = many(z);
  return x + y + global + own + z[0] + z[1] - 16;
}
