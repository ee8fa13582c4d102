static inline int next(int n) { return n + 1; }

int nest(int n) {
  int sum = 0;
  for (int i = 0; i < n; i = next(i))
    for (unsigned char j = 0; j < 3; j++) sum++;
  return sum;
}
