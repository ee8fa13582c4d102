// Each loop marks the bytes that it reads, and the hook those that are announced. With
// RECORD in its environment, the program complains unless the two are the same.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KEEP __attribute__((noipa))

enum { COUNT = 1024, BYTES = COUNT * sizeof(int) };
static int pool[COUNT];
static char was_read[BYTES], announced[BYTES];
static int requests;

#define MARK(x) memset(was_read + ((const char*)&(x) - (const char*)pool), 1, sizeof(x))
#define READ(x) (MARK(x), (x))

void record(const void* address, size_t size) {
  size_t offset = (const char*)address - (const char*)pool;
  if (size == 0 || offset > BYTES || size > BYTES - offset) abort();
  memset(announced + offset, 1, size);
  requests++;
}

#define LOOP(name, ...)                     \
  KEEP static int name(const int* a, int n) { \
    int s = 0;                              \
    __VA_ARGS__;                            \
    return s;                               \
  }

struct pair {
  short low, high;
};
struct table {
  int header, cells[64];
};

// clang-format off
LOOP(up, for (int i = 0; i < n; i++) s += READ(a[i])) // want "announced: 4 bytes at a time, in steps of 4"
LOOP(down, for (int i = n - 1; i >= 0; i--) s += READ(a[i])) // want "in steps of -4"
LOOP(inclusive, for (int i = 3; i <= n; i++) s += READ(a[i])) // want "^announced"
LOOP(below_zero, for (int i = -n; i < 0; i++) s += READ(a[i])) // want "^announced"
LOOP(mirrored, for (int i = 0; i < n; i++) s += READ(a[n - i])) // want "in steps of -4"
LOOP(unsigned_up, unsigned m = abs(n); for (unsigned i = 0; i < m; i++) s += READ(a[i])) // want "^announced"
LOOP(unsigned_down, for (unsigned i = abs(n); i > 0; i--) s += READ(a[i - 1])) // want "in steps of -4"
LOOP(decrement, unsigned m = abs(n); while (m--) s += READ(a[m])) // want "in steps of -4"
LOOP(pointer, for (const int *end = a + n; a < end; a++) s += READ(*a)) // want "^announced"
LOOP(follower, for (size_t m = abs(n); m--; a--) s += READ(*a)) // want "in steps of -4"
LOOP(bottom_test, int i = 0; do s += READ(a[i]); while (++i < n)) // want "^announced"
LOOP(bytes, const char *c = (const char *)a + 1; for (long i = 0; i < n; i++) s += READ(c[i])) // want "1 bytes"
LOOP(neighbours, for (int i = 0; i < n; i++) { s += READ(a[i + 1]); s -= READ(a[i]); }) // want "8 bytes at a time, in steps of 4"
LOOP(unrolled, for (int i = 0; i < n; i += 2) { s += READ(a[i]); s ^= READ(a[i + 1]); }) // want "8 bytes at a time, in steps of 8"
LOOP(fields, const struct pair *p = (const void *)a; for (int i = 0; i < n; i++) { s += READ(p[i].high); s += READ(p[i].low); }) // want "4 bytes"
LOOP(whole, const struct pair *p = (const void *)a; for (int i = 0; i < n; i++) { MARK(p[i]); struct pair q = p[i]; s += q.low; }) // want "4 bytes"
LOOP(member, const struct table *t = (const void *)a; for (int i = 0; i < n; i++) s += READ(t->cells[i])) // want "^announced"
LOOP(row, for (int i = 0; i < n; i++) { s += READ(a[n * n + i]); s += READ(a[n * n + i + 1]); }) // want "8 bytes"
LOOP(constant, for (int i = 0; i < 400; i++) s += READ(a[i])) // want "^announced"
LOOP(nest, for (int j = 0; j < 3; j++) for (int i = 0; i < n; i++) s += READ(a[j * 20 + i])) // want "^announced"
LOOP(two_arrays, const int *b = a + 100; for (int i = 0; i < n; i++) { s += READ(a[i]); s += READ(b[i]); }) // want "^announced" "^announced"
// clang-format on

#define CASE(name, requests) {#name, name, requests}
static const struct {
  const char* name;
  int (*run)(const int*, int);
  int requests;
} cases[] = {
    CASE(up, 1),       CASE(down, 1),        CASE(inclusive, 1),     CASE(below_zero, 1),
    CASE(mirrored, 1), CASE(unsigned_up, 1), CASE(unsigned_down, 1), CASE(decrement, 1),
    CASE(pointer, 1),  CASE(follower, 1),    CASE(bottom_test, 1),   CASE(bytes, 1),
    CASE(fields, 1),   CASE(neighbours, 1),  CASE(unrolled, 1),      CASE(whole, 1),
    CASE(member, 1),   CASE(row, 1),         CASE(constant, 1),      CASE(nest, 3),
    CASE(two_arrays, 2),
};

int main(void) {
  for (int i = 0; i < COUNT; i++) pool[i] = i * 37 % 101;
  for (size_t c = 0; c < sizeof cases / sizeof *cases; c++)
    for (int n = -2; n < 12; n++) {
      memset(was_read, 0, BYTES), memset(announced, 0, BYTES), requests = 0;
      printf("%d ", cases[c].run(pool + COUNT / 2, n));
      int wanted = memchr(was_read, 1, BYTES) ? cases[c].requests : 0;
      if (getenv("RECORD") && (memcmp(was_read, announced, BYTES) || requests != wanted))
        fprintf(stderr, "%s(%d) made %d requests, for other bytes\n", cases[c].name, n, requests);
    }
}
