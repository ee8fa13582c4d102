#include "inline.h"
int dropped(int n) { return n * 3; }
int other(int n) { return in_both(n) + 1; }
