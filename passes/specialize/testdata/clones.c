#include <stdio.h>

int first = 1, second = 2;

static int branch(int x, int mode) { // want "for mode=0" "for mode=1"
  int y = 5;
  if (mode) y = x * 2;
  return y + 1;
}

static int arms(int x, unsigned char op) { // want "for op=2" "for op=200" "for op=9"
  switch (op) {
    case 0: return -x;
    case 1 ... 4: x += 3; /* fall through */
    case 7: return x + 7;
    case 200: return x - 1;
    default: return 0;
  }
}

static int derived(int x, int n, _Bool on) { // want "for n=-7, on=1"
  int k = on ? n / 2 : n % 2;
  if ((unsigned)k > 100 && (k >> 1) == -2 && (signed char)(n * 64) == 64) return x;
  return -x;
}

static int recursive(int n, int mode) { // want "for mode=1"
  if (mode != 1) return -1;
  return n ? n + recursive(n - 1, mode) : 0;
}

// The first round of the loop is known, but the others are not.
static int looped(int x, int n) { // want "for n=3"
  for (; n > 0; n--) x += n;
  return x;
}

static double real(double x) { return 1 / x; } // want "for x=0" "for x=-0"
static int address(int *p) { return *p; } // want "for p=&@first" "for p=&@second"
struct { int a[3]; } table = {{7, 8, 9}};
static int part(int *p) { return *p; } // want `for p=&@table.a\[1\]` `for p=&@table.a\[2\]`
static int namesakes(int *p) { return ++*p; } // want "for p=&@n" "for p=&@n"
static void one(void) { static int n = 10; printf("%d\n", namesakes(&n)); }
static void two(void) { static int n = 20; printf("%d\n", namesakes(&n)); }
void hello(void) { puts("hello"); }
static int text(const char *s) { return s[1]; } // want `for s=&"ab"`
static void through(void (*f)(void)) { f(); } // want "for f=&@hello"
static int counts(int step) { static int n; return n += step; } // want "for step=1" "for step=2"

static int limited(int x, int mode) { // want "6 sets of constants, and the limit is 4" "for mode=0" "for mode=1"
  return mode ? x : -x;
}
static int commonest(int n) { // want "5 sets" "for n=5" "for n=1" "for n=2" "for n=3"
  return n > 2 ? 10 * n : n;
}

static int varies(int n) { return n + 1; } // want "no call passes a constant"
static int in_memory(int n) { int *p = &n; return *p; } // want "no call passes a constant"
static int local(int *p) { return *p; } // want "no call passes a constant"
static int not_a_number(double x) { return __builtin_signbit(x) != 0; } // want "no call passes a constant"
static int restricted(int *restrict p) { return *p; } // want "no call passes a constant"
static __thread int mine = 4;
static int per_thread(int *p) { return *p; } // want "no call passes a constant"

int main(void) {
  int x = first + 2, on = 1;
  printf("%d %d %d %d\n", branch(x, 0), branch(x, 1), branch(x + 1, on), branch(x, second));
  printf("%d %d %d %d\n", arms(x, 2), arms(x, 200), arms(x, 9), derived(x, -7, 1));
  printf("%d %d %g %g\n", recursive(x, 1), looped(x, 3), real(0.0), real(-0.0));
  printf("%d %d %d\n", address(&first), address(&second), text("ab"));
  printf("%d %d\n", part(&table.a[1]), part(&table.a[2]));
  one(), two(), through(hello), counts(1);
  printf("%d\n", counts(2));
  printf("%d\n", limited(1, 0) + limited(2, 0) + limited(3, 0) + limited(4, 1) + limited(5, 1) + limited(6, 1));
  printf("%d\n", commonest(1) + commonest(2) + commonest(3) + commonest(4) + commonest(5) + commonest(5));
  int y = restricted(&second) + 4;
  printf("%d %d %d %d %d\n", varies(x), in_memory(3), local(&y), not_a_number(-__builtin_nan("")), per_thread(&mine));
}
