#include <stdio.h>

static int convert(const int *in, int *out, int mode, int kept) {
  int read = *in;
  *out = mode ? read + kept : -read;
  return 1;
}

int main(int argc, char **argv) {
  int in = 40, out;
  convert(&in, &out, 1, argc + 1);
  printf("%d\n", out);
}
