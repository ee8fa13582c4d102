// At -Os GCC inlines length() as a switch, and not as comparisons.
void bad(void) __attribute__((error("not folded")));

static inline int length(int kind) {
  switch (kind) {
    case 1: case 11: case 21: case 31: case 41: case 51: return 1;
    case 2: case 13: case 23: case 33: case 43: case 53: return 2;
    case 5: case 15: case 25: case 35: case 45: case 55: return 4;
  }
  return 0;
}

void two(void) { if (length(23) != 2) bad(); }
void four(void) { if (length(55) != 4) bad(); }
int any(int kind) { return length(kind); }
int next(int kind) { return length(kind + 1); }
