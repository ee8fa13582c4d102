#include <stdio.h>
#define TEST __attribute__((noipa))
int data[64], out[64];
TEST void see(int x) { printf("%d ", x); }

TEST int before_bound(int n, int m, int s) {
  for (int i = 0; i < n; i++) // want "split where the branch on line 8 turns"
    s = i < m ? s + data[i] : s ^ i;
  return s;
}

TEST void not_the_first(int n) {
  for (int i = 0; i < n; i++) // want "split where"
    if (i > 0) out[i] = data[i] - data[i - 1];
}

TEST int pointers(int *p, int *middle, int *end, int s) {
  for (; p < end; p++) // want "split where"
    if (p >= middle) s += *p;
  return s;
}

TEST int no_branch(int n, int s) {
  for (int i = 0; i < n; i++) s += data[i]; // want "no branch in it turns"
  return s;
}

TEST int on_data(int n, int m, int s) {
  for (int i = 0; i < n; i++) // want "no branch in it turns"
    if (data[i] < m) s += i;
  return s;
}

TEST int turns_twice(int n, int m, int s) {
  for (int i = 0; i < n; i++) // want "no branch in it turns"
    if (i == m) s += 5;
  return s;
}

TEST int wraps(unsigned i, unsigned end, int s) {
  for (; i != end; i++) // want "no branch in it turns"
    if (i < 7) s += 5;
  return s;
}

TEST void with_call(int n, int m) {
  for (int i = 0; i < n; i++) // want "a small part of its work"
    if (i < m) see(i);
}

TEST int is_short(int m, int s) {
  for (int i = 0; i < 4; i++) // want "it is short"
    if (i < m) s += data[i];
  return s;
}

TEST __attribute__((cold)) int is_cold(int n, int m, int s) {
  for (int i = 0; i < n; i++) // want "optimised for size"
    if (i < m) s += data[i];
  return s;
}

TEST void past_the_end(int n) {
  for (int i = 0; i < n; i++) { // want "might warn"
    if (i < 64) out[0]++;
    data[i] = i;
  }
}

TEST void all(int n, int m) {
  past_the_end(n), not_the_first(n), with_call(n, m);
  see(before_bound(n, m, 1)), see(pointers(data, data + m, data + n, 0)), see(no_branch(n, 0)), see(on_data(n, m, 0));
  see(turns_twice(n, m, 0)), see(wraps(-n, m, 0)), see(is_short(m, 0)), see(is_cold(n, m, 0)), see(out[n / 2]);
}

int main(void) { all(0, 0), all(0, 3), all(1, 0), all(1, 1), all(9, 4), all(9, 9), all(9, 20); }
