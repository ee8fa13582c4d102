#include <stdio.h>

// "used" keeps a hook until the calls to it appear, which at=late is after GCC drops what is unused.
#define HOOK __attribute__((used))

HOOK void on_loop(const char* where) {
  const char* name = where;
  for (; *where; where++)
    if (*where == ' ') name = where + 1;
  printf("loop in %s\n", name);
}

HOOK void on_pointer(void* pointer, const char* where) { printf("pointer to %s\n", (char*)pointer); }

HOOK int on_call(const char* callee, const char* where) { return printf("call to %s\n", callee); }
