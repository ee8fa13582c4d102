#include <stdlib.h>

#define PAIR(name) static void name(int* a, int* b) { *a += *b; }

PAIR(with_old)   // want "a and b may alias" "a global: a, b"
PAIR(with_other) // want "each other" "a global: a, b"
PAIR(own)        // want "may alias" "a may point anywhere" "b may point into a global"

int pool[4];
__attribute__((weak)) void* calloc(size_t n, size_t size) { return pool; }

void calls(void) {
  int *old = malloc(4), *grown = realloc(old, 8);
  with_old(grown, old);
  with_other(grown, malloc(4));
  own(calloc(1, 4), pool);
}
