// These look like the loops of unrolled.c, but no unrolling would spare a symbol.
double sqrt(double), pow(double, double);
void tick(void), done(void), work(int);
double table[256];
int cells[4];

void long_loop(void) { for (int i = 0; i < 256; i++) table[i] = sqrt(i); }
void unknown_bound(int n) { for (int i = 0; i < n; i++) table[i] = sqrt(i); }
void unknown_operand(double x) { for (int i = 0; i < 3; i++) table[i] = sqrt(x + i); }
void around_a_call(void) { for (int i = 0; i < 3; i++) work(sqrt(i)); }
void only_calls(void) { for (int i = 0; i < 3; i++) tick(); }

void call_after(void) {
  for (int i = 0; i < 4; i++) cells[i] = i;
  done();
}

void search(void) {
  int i = 0;
  while (i < 4 && !cells[i]) i++;
  if (i == 4) done();
}

void around_a_loop(int n) {
  for (int i = 0; i < 3; i++)
    for (int k = 0; k < n; k++) table[k] += sqrt(i);
}

static void fill(int n) { for (int i = 0; i < n; i++) table[i] = pow(2, i); }
void long_by_argument(void) { fill(200); }

void flagged(void) {
  int found = 0;
  for (int i = 0; i < 4; i++)
    if (cells[i]) found = 1;
  if (found) done();
}
