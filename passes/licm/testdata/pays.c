#include <stdio.h>
#define TEST __attribute__((noipa))

TEST int cheap(int n, int a, int *p, int s) {
  for (int i = 0; i < n; i++)
    s += i ^ *p / 7; // want "load not hoisted: it would not pay" "div not hoisted: it would not pay"
  return s;
}

TEST int division(int n, int a, int *p, int s) {
  for (int i = 0; i < n; i++) {
    s += i ^ a / *p; // want "hoisted load" "hoisted div"
    s += i ^ a * 5;  // want "mul not hoisted: it would not pay"
  }
  return s;
}

TEST __attribute__((cold)) int is_cold(int n, int a, int b, int s) {
  for (int i = 0; i < n; i++)
    s += i ^ a / b; // want "would not pay"
  return s;
}

int main(void) {
  int x = 30;
  printf("%d %d %d %d\n", cheap(3, 1, &x, 0), division(3, 99, &x, 0), division(0, 1, NULL, 0), is_cold(3, 9, 2, 0));
}
