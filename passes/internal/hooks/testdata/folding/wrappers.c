// At -Os GCC inlines these wrappers only just, and _FORTIFY_SOURCE checks through them only then.
#include <stdlib.h>
#include <string.h>

volatile int length = 12;
char source[64];
void *volatile kept;

static void *allocate(size_t size) { return malloc(size); }
static void copy(char *to, int n) { memcpy(to + 1, source, n); }

__attribute__((noipa)) static void by_allocate(void) {
  char *p = allocate(8);
  if (p) memcpy(p, source, length);
  kept = p;
  kept = allocate(9);
}

__attribute__((noipa)) static void by_copy(void) {
  char *p = calloc(1, 8);
  copy(p, length);
  kept = p;
}

void other_copy(void) {
  char *p = calloc(1, 8);
  copy(p, length + 1);
  kept = p;
}

int main(int argc, char **argv) { argv[1][0] == 'a' ? by_allocate() : by_copy(); }
