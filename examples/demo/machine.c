#include "calc.h"

// lower-switch turns this switch into a tree of comparisons.
static long apply(int op, long a, long b) {
  switch (op) {
  case '*':
    return a * b;
  case '+':
    return a + b;
  case '-':
    return a - b;
  default:
    return 0;
  }
}

long evaluate(const char *expression) {
  long stack[64] = {0};
  int depth = 0;
  for (const char *c = expression; *c; c++) {
    if (*c >= '0' && *c <= '9' && depth < 64) {
      stack[depth++] = *c - '0';
    } else if (*c != ' ' && depth >= 2) {
      depth--;
      stack[depth - 1] = apply(*c, stack[depth - 1], stack[depth]);
    }
  }
  return stack[0];
}
