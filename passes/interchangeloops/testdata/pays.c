#include <stdio.h>
#define TEST __attribute__((noipa))
unsigned large[200][200], small[20][20];

TEST unsigned columns(int n, unsigned s) {
  for (int j = 0; j < n; j++) // want "interchanged with"
    for (int i = 0; i < n; i++) s += large[i][j];
  return s;
}

TEST unsigned small_array(int n, unsigned s) {
  for (int j = 0; j < n; j++) // want "stay in the cache"
    for (int i = 0; i < n; i++) s += small[i][j];
  return s;
}

TEST unsigned few_rows(int n, unsigned s) {
  for (int j = 0; j < n; j++) // want "stay in the cache"
    for (int i = 0; i < 8; i++) s += large[i][j];
  return s;
}

TEST unsigned few_columns(int n, unsigned s) {
  for (int j = 0; j < 3; j++) // want "the outer loop is short"
    for (int i = 0; i < n; i++) s += large[i][j];
  return s;
}

TEST __attribute__((cold)) unsigned is_cold(int n, unsigned s) {
  for (int j = 0; j < n; j++) // want "optimised for size"
    for (int i = 0; i < n; i++) s += large[i][j];
  return s;
}

int main(void) {
  for (int k = 0; k < 400; k++) large[k / 20][k % 20] = small[k / 20][k % 20] = k * k;
  printf("%u %u %u %u %u\n", columns(9, 0), small_array(9, 0), few_rows(9, 0), few_columns(9, 0), is_cold(9, 0));
}
