#include <setjmp.h>
#include <stdio.h>

int pool[300];
jmp_buf again;
struct flags {
  int low : 3, high : 29;
};

__attribute__((noipa)) void visit(int x) { pool[299] += x; }

#define LOOP(name, ...)                              \
  __attribute__((noipa)) int name(int* a, int n) { \
    int s = 0;                                       \
    __VA_ARGS__;                                     \
    return s;                                        \
  }

// clang-format off
LOOP(search, for (int i = 0; i < n; i++) if (a[i] == 5) return i) // want "not counted"
LOOP(sentinel, while (*a != 9) s++, a++) // want "not counted"
LOOP(calls, for (int i = 0; i < n; i++) visit(a[i])) // want "may end the loop early"
LOOP(assembly, for (int i = 0; i < n; i++) { s += a[i]; __asm__ volatile(""); }) // want "may end the loop early"
LOOP(sometimes, for (int i = 0; i < n; i++) if (i % 3) s += a[i]) // want "some iterations skip"
LOOP(strided, for (int i = 0; i < n; i++) s += a[2 * i]) // want "leave gaps"
LOOP(squares, for (int i = 0; i < n; i++) s += a[i * i]) // want "even steps"
LOOP(columns, for (int i = 0; i < n; i++) s += a[i * n]) // want "even steps"
LOOP(indirect, for (int i = 0; i < n; i++) s += a[pool[i]]) // want "even steps"
LOOP(ring, unsigned char k = 250; for (int i = 0; i < n; i++) s += a[k++]) // want "even steps"
LOOP(truncated, for (int i = 0; i < n; i++) s += a[(unsigned char)(i + 250)]) // want "even steps"
LOOP(wrapping, unsigned m = n; for (unsigned i = 5; i < m; i++) s += a[i - 5]) // want "even steps"
LOOP(wraps_to_limit, unsigned char m = n; for (unsigned char i = 250; i != m; i++) s += a[i]) // want "even steps"
LOOP(divided, for (int i = 0; i < n; i++) s += a[i + 20 / n]) // want "even steps"
LOOP(fixed, for (int i = 0; i < n; i++) s += a[3]) // want "stays the same"
LOOP(device, volatile int *v = a; for (int i = 0; i < n; i++) s += v[i]) // want "volatile"
LOOP(bits, struct flags *f = (void *)a; for (int i = 0; i < n; i++) s += f[i].high) // want "whole bytes"
LOOP(never, int m = 0; for (int i = 0; i < m; i++) s += a[i]) // want "never goes round"
LOOP(jumps, if (setjmp(again)) return 1; for (int i = 0; i < n; i++) s += a[i]) // want "abnormal edges"
LOOP(global, for (int i = 0; i < n; i++) s += pool[i])
LOOP(writes, for (int i = 0; i < n; i++) a[i] = i)
// clang-format on

__attribute__((no_instrument_function)) int exempt(int* a, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += a[i];
  return s;
}

int main(void) {
  int (*all[])(int*, int) = {search,  sentinel,       calls,    assembly, sometimes, strided,
                             squares, columns,        indirect, ring,     truncated, wrapping,
                             divided, wraps_to_limit, fixed,    device,   bits,      never,
                             jumps,   global,         writes,   exempt};
  for (int i = 0; i < 300; i++) pool[i] = i;
  for (unsigned f = 0; f < sizeof all / sizeof *all; f++)
    printf("%d %d\n", all[f](pool, 0), all[f](pool, 10));
}
