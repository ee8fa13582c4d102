// Calls sum only if it is told how: otherwise that is for a newer processor.
#include <stdio.h>
int numbers[100];

int main(int argc, char **argv) {
  int total = 0;
  for (int i = 0; i < 99 + argc; i++) total += numbers[i] = i;
#ifdef CONVENTION
  __attribute__((CONVENTION)) int sum(const int *p, int n);
  total = sum(numbers, 99 + argc);
#endif
  printf("%d\n", total);
}
