// Without its tail calls, this program runs out of stack.
char *odd(char *p, long n);

// No hook lets the address of this array out.
char *even(char *p, long n) {
  char steps[4], *end = steps + sizeof steps;
  for (volatile char *step = steps; step != end; step++) *step = 1;
  return n ? odd(p, n - steps[n & 3]) : p;
}

__attribute__((noipa)) static char *skip(char *p, long n) { return n ? skip(p, n - 1) + 1 : p; }

int main(void) {
  enum { DEPTH = 10000000 };
  static char text[DEPTH];
  return even(text, DEPTH) != text || skip(text, DEPTH) != text + DEPTH;
}
