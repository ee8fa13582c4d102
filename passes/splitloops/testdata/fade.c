// Fades in the first samples of a block, and prints a sum and the time taken.
#include <stdio.h>
#include <time.h>
#define N 2048

int in[N], out[N];

__attribute__((noipa)) void play(int *to, const int *from, int n, int ramp, int volume) {
  for (int i = 0; i < n; i++) to[i] = from[i] * (i < ramp ? i : volume) >> 8;
}

int main(void) {
  for (int i = 0; i < N; i++) in[i] = i * 7919 % 1009;
  long sum = 0;
  clock_t start = clock();
  for (int round = 0; round < 50000; round++) play(out, in, N, 256, 256), sum += out[round % N];
  printf("%ld %ld\n", sum, (long)(clock() - start));
}
