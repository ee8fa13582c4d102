#include <stdio.h>
#include <stdlib.h>

#define KEEP __attribute__((noipa))

KEEP long remaining(const void* p, long expected) { return expected; }
KEEP void describe(const void* p) {}

#define ONLY_WE(p, expected) printf("%s: %ld\n", #p, remaining(p, expected))
#define UNKNOWN(p) ONLY_WE(p, -1)
#ifdef __OPTIMIZE__
#define GCC_SAYS(p, expected) \
  if (__builtin_object_size(p, 0) != expected) exit(__LINE__)
#else
#define GCC_SAYS(p, expected)
#endif
#define BOTH(p, expected) \
  ONLY_WE(p, expected);   \
  GCC_SAYS(p, expected)

struct record {
  char tag;
  int cells[3][2];
  short end;
} record;
struct open {
  int n, rest[];
} open = {1, {2, 3}};
union holds_open {
  struct open open;
  int n;
} holds_open;
extern char** environ;
__attribute__((weak)) char replaceable[8];
static __thread char mine[7];

KEEP __attribute__((alloc_size(1, 2))) void* grid(int rows, int columns) { return &record; }

KEEP void by_value(struct record r, int n, char* unknown) {
  BOTH(&r, 32);
  BOTH(&r.cells[1][1], 16);
  BOTH(&n, 4);
  UNKNOWN(unknown);
  describe(&r.end);  // want "^r: 28 of 32"
}

KEEP void paths(int n) {
  char a[10], b[10];
  char* same = a + 2;
  if (n) same = &a[1] + 1;
  BOTH(same, 8);
  UNKNOWN(n ? a : b);
  UNKNOWN(n ? a : a + 1);
  UNKNOWN(a + n);
  for (char* p = a; p < a + 2; p++) UNKNOWN(p);
  char varying[n];
  UNKNOWN(varying);
}

int main(void) {
  int local[10], three = 3;
  int* p = local;
  BOTH(local, 40);
  BOTH(p + three, 28);
  BOTH(&local[three * 2 + 1], 12);
  BOTH(p + 10, 0);
  int* end = p + 10;
  ONLY_WE(end - three, 12);
  ONLY_WE(p - 1, 0);
  describe(p - 1);  // want "^local: -4 of 40"
  unsigned huge = 0xffffffff;
  describe(&local[huge]);  // want "^local: 17179869180 of 40"

  BOTH(&record.end, 4);
  BOTH("text", 5);
  BOTH(mine + 1, 6);
  UNKNOWN(&open);
  UNKNOWN(&holds_open);
  UNKNOWN(&environ);
  UNKNOWN(replaceable);

  struct record* heap = malloc(three * sizeof *heap);
  BOTH(heap, 96);
  BOTH(&heap[2].end, 4);
  char *zeroed = calloc(three, 5), *grown = realloc(zeroed, 20), *stack = __builtin_alloca(9);
  BOTH(grown, 20);
  BOTH(stack, 9);
  char *own = grid(three, 4), *nonsense = grid(-three, -4);
  BOTH(own, 12);
  UNKNOWN(nonsense);
  UNKNOWN(0);

  by_value(record, 1, stack);
  paths(1);
}
