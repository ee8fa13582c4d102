__attribute__((noinline)) inline int in_both(int n) { return n > 3 ? n * 7 : n - 1; }
