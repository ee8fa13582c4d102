#include <alloca.h>
#include <stdlib.h>
#include <string.h>

void keep(void*);
void release(void*);
__attribute__((malloc(release))) void* shared_handle(void);

void library(char* old, int n) {
  keep(malloc(n));             // want "^new$"
  keep(__builtin_malloc(n));   // want "^new$"
  keep(calloc(n, 2));          // want "^new$"
  keep(aligned_alloc(16, n));  // want "^new$"
  keep(strdup(old));           // want "^new$"
  keep(strndup(old, n));       // want "^new$"
  keep(alloca(n));             // want "^new$"
  keep(realloc(old, n));       // want "^new, or old$"
  char varying[n];             // want "^new$"
  keep(varying);
}

void others(void* (*indirect)(size_t)) {
  keep(shared_handle());
  keep(indirect(1));
  keep(getenv("HOME"));
}
