char *strcpy(char *, const char *);

static int get(const int *p) { return *p; }

int pick(int n) {
  switch (n) {
  case 1: return 10;
  case 70: return get(&n);
  case 900: return 3;
  }
  return 0;
}

void scale(int *to, const long *by, int n) {
  for (int i = 0; i < n; i++)
    to[i] *= *by;
}

void copy(char *to, const char *from) { strcpy(to, from); }
