// All of these could be specialized, but would gain too little.
#define CALLED __attribute__((noinline)) static
int total, table[64];
CALLED void work(void) { total++; }
#define TIMES4(x) x x x x

static int small(int mode) { return mode ? 1 : 2; } // want "GCC is likely to inline it"
CALLED int only_added(int n) { return total + n; } // want "no constant decides a branch"
CALLED void no_loop(int mode) { if (mode) total++; } // want "mode=0: it would save too little" "mode=1: it would save too little"

CALLED void busy_loop(int n, int mode) { // want "mode=0: it would save too little" "mode=1: it would save too little"
  for (int i = 0; i < n; i++) {
    work(), work();
    if (mode) total++;
  }
}

// GCC propagates a constant that all calls pass.
CALLED void always_same(int n, int mode) { // want "mode=1: it would save too little"
  for (int i = 0; i < n; i++)
    if (mode) total++;
}

CALLED void large(int n, int mode) { // want "mode=0: the unit would grow too much" "mode=1: the unit would grow too much"
  TIMES4(TIMES4(TIMES4(table[total & 63] += n;)))
  for (int i = 0; i < n; i++)
    if (mode) total++;
}

int main(int n, char **argv) {
  total = small(0) + small(1) + only_added(1) + only_added(2);
  no_loop(0), no_loop(1), busy_loop(n, 0), busy_loop(n, 1), always_same(n, 1), always_same(n + 1, 1), large(n, 0), large(n, 1);
  return total;
}
