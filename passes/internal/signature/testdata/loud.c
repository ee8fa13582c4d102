// Plain GCC warns of these, and the changed calls have no part in that.
int io(int);
void use(int), see(const void *);
int table[4];

__attribute__((noinline)) static void cloned(int mode, int *out) {
  int x;
  if (io(0)) x = io(1);
  if (io(2)) use(x);
  table[4] = 1;
  *out = mode;
}

void caller(void) {
  int y, out;
  if (io(0)) y = io(1);
  cloned(0, &out), cloned(1, &out);
  if (io(2)) use(y);
  table[5] = out * 0;
}

void bystander(int n) {
  if (n > 5) table[n] = 1;
}
