int a, b;

int same_type(int *p, int *q) { // want "true true true false"
  *p = 1;
  return *q;
}

int other_type(float *p, int *q) { // want "false false false false"
  *p = 1;
  return *q;
}

int two_globals(void) { // want "false false false false"
  a = 1;
  return b;
}
