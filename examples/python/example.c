#include <stdio.h>

int average(int sum, int count) { return sum / count; }

int main(int argc, char **argv) {
  (void)argv;
  printf("%d %d\n", average(12, argc + 2), average(12, argc - 1));
  fclose(stdout);
  return 0;
}
