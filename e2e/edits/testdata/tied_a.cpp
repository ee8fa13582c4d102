#include "inline.h"
int dropped(int n) { return n * 3; }
int inlined(int n) { return n + 1; }
int (*volatile kept)(int) = inlined;
int other(int n) { return inlined(in_both(n)) + kept(-1); }
