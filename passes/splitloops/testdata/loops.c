#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#define TEST __attribute__((noipa))

unsigned hash;
int data[64];
TEST void see(long x) { hash = hash * 31 + x; }

TEST int live_after(int from, int to) {
  int i, last = -1;
  for (i = from; i < to; i++) // want "split in two"
    see(last), last = i;
  return i ^ last;
}

TEST int at_bottom(unsigned char c, unsigned char end) {
  int x;
  do
    see(x = c * 3);
  while (++c != end); // want "split in two"
  return x;
}

TEST int in_the_middle(int n) {
  for (int i = 0;; i += 3) {
    see(i);
    if (i >= n) return i; // want "split in two"
    see(-i);
  }
}

TEST void down(long from, long to) {
  for (long i = from; i >= to + 1; i -= LONG_MAX / 4) // want "split in two"
    see(i);
}

TEST int pointers(int *p, int *end) {
  int sum = 0;
  for (; p != end; p++) // want "split in two"
    sum += *p;
  return sum;
}

TEST int swapping(int n) {
  int a = 1, b = 2;
  while (n--) { // want "split in two"
    int t = a;
    a = b, b = t;
    switch (n) {
      case 1: a += 5; break;
      case 4: b += 7;
    }
    see(a);
  }
  return a * 100 + b;
}

TEST void nested(int n) {
  for (int i = 0; i < n; i++)   // want "a loop inside it is split"
    for (int j = 0; j < i; j++) // want "split in two"
      see(i * j);
}

TEST void around_uncounted(int n) {
  for (int i = 0; i < n; i++)      // want "split in two"
    for (int j = i; j > 0; j /= 2) // want "cannot be counted"
      see(j);
}

TEST int breaks(int n) {
  for (int i = 0; i < n; i++) // want "several exits"
    if (data[i] > 5) return i;
  return -1;
}

TEST void may_wrap(unsigned from, unsigned to) {
  for (unsigned i = from; i < to; i += 0x60000000) // want "cannot be counted"
    see(i);
}

TEST void moving_limit(int n) {
  for (int i = 0; i < n; i++) // want "cannot be counted"
    see(n--);
}

TEST void two_back_edges(int n) {
  while (n--) { // want "cannot be counted"
    if (n & 1) continue;
    see(n);
  }
}

TEST void once(void) {
  for (int i = 0; i < 1; i++) // want "too short"
    see(i);
}

TEST void wide(__int128 n) {
  for (__int128 i = 0; i < n; i++) // want "unusual width"
    see(i);
}

TEST void hinted(int n) {
#pragma GCC unroll 4
  for (int i = 0; i < n; i++) // want "lose a pragma"
    see(i);
}

TEST void with_asm(int n) {
  for (int i = 0; i < n; i++) // want "cannot be copied"
    __asm__ volatile("");
}

TEST void quit(long i) {
  if (i == LONG_MIN + 3) printf("%u\n", hash), exit(0);
  see(i);
}

TEST void whole_range(long from, long to) {
  for (long i = from; i < to; i++) // want "split in two"
    quit(i);
}

TEST void all(int n) {
  data[n] = n;
  see(live_after(0, n)), see(live_after(INT_MAX - n, INT_MAX)), see(live_after(INT_MIN, INT_MIN + n));
  see(live_after(n, -n)), see(at_bottom(253, n)), see(at_bottom(n, n)), see(in_the_middle(n));
  see(pointers(data, data + n)), see(swapping(n)), see(breaks(n));
  down(LONG_MAX - n, LONG_MIN / 2), nested(n), around_uncounted(n), may_wrap(n, 0xd0000000);
  moving_limit(n), two_back_edges(n), once(), wide(n), hinted(n), with_asm(n);
  printf("%u\n", hash);
}

int main(void) {
  all(0), all(1), all(2), all(3), all(8), all(37);
  whole_range(LONG_MIN, LONG_MAX);
}
