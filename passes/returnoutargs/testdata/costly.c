// All of these could return their outputs, but would gain nothing.
#define CALLED __attribute__((noinline)) static
int global;

static void small(int *p) { *p = 1; } // want "GCC is likely to inline it"
CALLED void to_memory(int *p) { *p = 2; } // want "a caller would store it all the same"
CALLED long many(long *p) { p[0] = 3, p[1] = 4; return 5; } // want "would not fit in registers"
CALLED int narrow(int *p) { *p = 6; return 7; } // want "packed into one register"
#define TIMES4(x) x x x x
static void medium(int *p) { TIMES4(TIMES4(global++;)) *p = 0; } // want "GCC may inline the function"

int main(void) {
  int x, y, n, m;
  long z[2];
  medium(&m), medium(&m), small(&x), small(&y), to_memory(&global);
  long own = many(z) + narrow(&n);
  return x + y + global + own + z[0] + z[1] + n + m - 29;
}
