#include <stdio.h>

int sum(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "^announced: 4 bytes"
  return s;
}

int text(const char *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "steps or the range are short"
  return s;
}

int few(const int *p) {
  int s = 0;
  for (int i = 0; i < 63; i++) s += p[i]; // want "steps or the range are short"
  return s;
}

static int private(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "likely to be inlined"
  return s;
}

__attribute__((cold)) int rare(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "optimised for size"
  return s;
}

int pair(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "has other loops"
  while (s > 100) s /= 2;
  return s;
}

__attribute__((hot)) int hot_pair(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i]; // want "^announced: 4 bytes"
  for (int j = 0; j < 2; j++)
    for (int i = 0; i < n; i++) s ^= p[i]; // want "inside another"
  return s;
}

int main(void) {
  static int cells[100] = {1, 2, [99] = 3};
  for (int n = 0; n <= 100; n += 50)
    printf("%d %d %d %d\n", sum(cells, n), private(cells, n), pair(cells, n), hot_pair(cells, n));
}
