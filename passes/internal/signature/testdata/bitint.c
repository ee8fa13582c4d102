// The IR does not model these integers.
#include <stdio.h>
typedef unsigned _BitInt(5) narrow;
typedef _BitInt(200) wide;
struct pair { narrow a; wide b; };

static int arms(narrow x, int mode) { switch (x) { case 1: return mode; case 31: return 11; } return x > 3 ? mode / 2 : 0; }
static int widens(int n) { wide w = n; w <<= 150; return w > 5 ? (int)(w >> 149) : (narrow)n; }
static int narrows(int n) { switch ((narrow)n) { case 1: return 3; case 2: return 4; } return 5; }
static wide reads(const wide *p, const narrow *q, const int *r) { return *p + *q + r[(narrow)33]; }
static wide writes(wide *p, narrow *q, int *r) { *p = 3, *q = 4, *r = 5; return 6; }
static int fields(struct pair s) { return s.a + (int)s.b; }
static wide unused(wide w) { puts("called"); return w * w; }

int main(void) {
  wide w = 1;
  narrow n = 2;
  int r[2] = {3, 4};
  printf("%d %d %d %d %d\n", arms(1, 8), arms(31, 9), widens(3), narrows(33), (int)reads(&w, &n, r));
  int own = writes(&w, &n, r);
  unused(7);
  printf("%d %d\n", own + r[0], fields((struct pair){n, w}));
}
