#include <setjmp.h>

struct node {
  struct node *next;
  unsigned flag : 3;
  long values[2];
};

long walk(struct node *n, int i) { return n->next->flag + n->values[i]; }

unsigned __int128 wide(unsigned __int128 x) { return x ^ ((unsigned __int128)0xfedcba9876543210 << 64 | 1); }

double floats(double x, _Complex double z) { return __builtin_isunordered(x, 0.1) ? __real__ z : x * 1.5; }

int classify(unsigned char c) {
  switch (c) {
    case '0' ... '9': return 1;
    case 'a':
    case 'e': return 2;
  }
  return 0;
}

int assembly(int x) {
  asm goto("" : : "r"(x) : : out);
  asm volatile("" : "+r"(x));
out:
  return x;
}

jmp_buf back;
void fail(const char *);

int retry(int n) {
  if (setjmp(back)) n++;
  fail("tab\t");
  return n;
}

void stop(void) { __builtin_trap(); }

int indirect(int (*f)(int), int *p) { return f(p[1]); }
