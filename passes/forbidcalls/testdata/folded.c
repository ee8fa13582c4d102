#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int square(int) __attribute__((const));
static size_t (*const measure)(const char *) = strlen;

void lowered(char *d, const char *s) {
  strcpy(d, "abc");  // want "'strcpy'$"
  strcat(d, "x");    // want "'strcat'$"
  sprintf(d, "abc"); // want "'sprintf'$"
  printf("x\n");     // want "'printf'$"
  memmove(d, s, 4);  // want "'memmove'$"
  strcpy(d, s);      // want "'strcpy'$"
  square(3);         // want "'square'$"
}

// As the headers of other libraries fortify.
#define checked_copy(d, s) __builtin___strcpy_chk(d, s, __builtin_object_size(d, 0))

void renamed(const char *s, char *unknown) {
  static char d[8];
  checked_copy(d, s);       // want "strcpy'$"
  checked_copy(unknown, s); // want "strcpy'$"
}

size_t never_run(char *d) {
  if (0) strcpy(d, "abc");
  return sizeof(strcpy(d, "abc")) + (1 ? 0 : printf("x\n"));
}

int (*address_only(void))(int) { return abs; }

void in_parallel(char *d, const char *s) {
#pragma omp parallel
  strcpy(d, s); // want "'strcpy'$"
}

#ifndef __cplusplus
void outer(char *d) {
  void nested(void) { strcpy(d, "abc"); } // want "'strcpy'$"
  nested();
}
#endif
