#include <stdio.h>

static int convert(const int *in, int *out, int mode, int kept) {
  int read = *in;
  *out = mode ? read + kept : -read;
  return 1;
}

// It has no body but this one, which must outlive the passes.
extern inline __attribute__((gnu_inline, always_inline)) int inlined(int n) { return n + 1; }

int main(int argc, char **argv) {
  int in = 40, out;
  convert(&in, &out, 1, inlined(argc));
  printf("%d\n", out);
}
