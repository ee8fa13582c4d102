// Sums a matrix down its columns, and prints the sum and the best time in nanoseconds.
#include <stdio.h>
#include <time.h>
#define N 5000 // 100 MB, so that no cache holds it

int matrix[N][N];

__attribute__((noipa)) long sum(int n) {
  long s = 0;
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) s += matrix[i][j];
  return s;
}

static long now(void) {
  struct timespec t;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
  return t.tv_sec * 1000000000L + t.tv_nsec;
}

int main(void) {
  for (int k = 0; k < N * N; k++) matrix[k / N][k % N] = k % 1009;
  long total = 0, best = 0;
  for (int round = 0; round < 5; round++) {
    long start = now();
    total += sum(N);
    long took = now() - start;
    if (!best || took < best) best = took;
  }
  printf("%ld %ld\n", total, best);
}
