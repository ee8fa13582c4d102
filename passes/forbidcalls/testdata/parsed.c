#include <stdlib.h>
#include <string.h>

int constant(void) { return strlen("abc"); } // want "'strlen', somewhere in this function"

int magnitude(int n) { return abs(n); } // want "'abs', somewhere in this function"

int neither(int n) { return n; }

int plain(const char *s) { return strlen(s); } // want "'strlen'$"
