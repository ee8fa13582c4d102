#include <limits.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#define TEST __attribute__((noipa))
#define N 12
// Down the columns: the order that is worth changing.
#define COLUMNS(from, to) for (int j = from; j < to; j++) for (int i = from; i < to; i++)

int a[N][N], b[N][N], line[2 * N], total, *rows[N];
int extremes[2][2] = {{INT_MAX, INT_MAX}, {-INT_MAX, -INT_MAX}};
extern int nickname[N][N] __attribute__((alias("a")));
volatile int port[N][N];
double real[N][N], sums[N];
struct point { int x, y; } points[N][N];
union { int wide[N][N]; short narrow[N][N]; } both;
unsigned hash;
jmp_buf back;
TEST void see(long x) { hash = hash * 31 + x; }

TEST long sum(int n, int m) {
  long s = 5;
  for (int j = 0; j < n; j++) // want "^interchanged"
    for (int i = 0; i < m - 1; i++) s += a[i][j];
  return s;
}

TEST int sum_near_overflow(int s) {
  COLUMNS(0, 2) s += extremes[i][j]; // want "^interchanged"
  return s;
}

TEST int several(int n) {
  short s = 0;
  unsigned x = 0, odd = 1;
  COLUMNS(0, n) { // want "^interchanged"
    s -= a[i][j], x ^= b[i][j] * i;
    if (a[i][j] & 1) odd *= a[i][j];
  }
  return s + x + odd;
}

TEST int one_after_another(int n) {
  int count = 0;
  COLUMNS(0, n) count += a[i][j] & 1; // want "^interchanged"
  int m = count % N, s = count;
  COLUMNS(0, m) s += b[i][j]; // want "^interchanged"
  return s;
}

TEST void no_outer_trips(long n, unsigned long m) {
  for (long j = 0; j < n; j++) // want "^interchanged"
    for (unsigned long i = 0; i < m; i++) a[i][j]++;
}

TEST void backwards(unsigned char n) {
  for (int j = N - 1; j >= 0; j -= 2) { // want "^interchanged"
    int weight = j * 3;
    for (unsigned char i = n; i > 0; i--) a[i][j] = b[i][j] + weight;
  }
}

TEST void column_sums(void) { COLUMNS(0, N) sums[j] += real[i][j]; }               // want "^interchanged"
TEST void from_above(void) { COLUMNS(1, N) a[i][j] += a[i - 1][j]; }               // want "^interchanged"
TEST void diagonal(void) { COLUMNS(1, N) a[i][j] += a[i - 1][j - 1]; }             // want "^interchanged"
TEST void fields(void) { COLUMNS(1, N - 1) points[i][j].x = points[i - 1][j + 1].y; } // want "^interchanged"
TEST void parameter(int p[][N]) { COLUMNS(1, N) p[i][j] ^= p[i][j - 1]; }          // want "^interchanged"
TEST void vla(int n, int p[n][n]) { COLUMNS(0, n) p[i][j] += i; }                  // want "^interchanged"
TEST void flat(int n, int *restrict p, int *restrict q) { COLUMNS(0, n) p[i * n + j] += q[i * n + j]; } // want "^interchanged"
TEST void flat_stencil(int n, int *p) { COLUMNS(1, n - 1) p[i * n + j] += p[(i - 1) * n + j - 1]; }     // want "^interchanged"

TEST void allocated(int n) {
  int *p = calloc(N * N, sizeof *p);
  COLUMNS(0, n) p[i * n + j] = a[i][j]; // want "^interchanged"
  see(p[n]), free(p);
}

TEST void product(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) // want "^interchanged"
      for (int k = 0; k < N; k++) real[i][j] += a[i][k] * 0.1 * b[k][j];
}

TEST void in_order(void) { COLUMNS(0, N) a[j][i]++; }                      // want "strides would not improve"
TEST void antidiagonal(void) { COLUMNS(1, N - 1) a[i][j] += a[i - 1][j + 1]; } // want "dependence"
TEST void transposed(void) { COLUMNS(0, N) a[i][j] += a[j][i] + b[i][j]; } // want "dependence"
TEST void one_cell(void) { COLUMNS(0, N) total = total / 2 + a[i][j]; }    // want "dependence"
TEST void skewed(void) { COLUMNS(0, N) line[i + j] = a[i][j]; }            // want "dependence"
TEST void indirect(void) { COLUMNS(0, N) line[a[i][j] & 7] = i + j * N; }  // want "dependence"
TEST void punned(void) { COLUMNS(0, N) both.wide[i][j] += both.narrow[i][j]; } // want "dependence"
TEST void rows_overlap(int n, int *p) { COLUMNS(0, N) p[i * n + j] = i; }  // want "dependence"
TEST void row_spills(int n, int *p) { COLUMNS(0, n) p[i * n + j] = p[i * n + j + 1] + 1; } // want "dependence"
TEST void index_wraps(unsigned n) { COLUMNS(0, N) a[(i * n + j) % N][0] = b[i][j]; } // want "dependence"
TEST void pointers(int p[][N], int q[][N]) { COLUMNS(0, N - 1) p[i][j] += q[i][j]; } // want "may alias"
TEST void row_pointers(void) { COLUMNS(0, N) rows[i][j] = b[i][j]; }       // want "may alias|dependence"
TEST void other_name(void) { COLUMNS(1, N - 1) a[i][j] += nickname[i - 1][j + 1]; } // want "may alias"
TEST void calls(void) { COLUMNS(0, N) see(a[i][j]); }                      // want "call or other effect"
TEST void is_volatile(void) { COLUMNS(0, N) port[i][j] = 1; }              // want "call or other effect"
TEST double floats(double s) { COLUMNS(0, N) s += real[i][j]; return s; }  // want "floating-point"
TEST int hashes(unsigned s) { COLUMNS(0, N) s = s * 3 + a[i][j]; return s; } // want "depends on the order"
TEST int alternates(int s) { COLUMNS(0, N) s = a[i][j] - s; return s; }    // want "depends on the order"
TEST int last(int s) { COLUMNS(0, N) if (a[i][j] & 1) s = a[i][j]; return s; } // want "depends on the order"
TEST void prefix(int s) { COLUMNS(0, N) b[i][j] = s += a[i][j]; }          // want "depends on the order"
TEST void breaks(void) { COLUMNS(0, N) if (a[i][j]++ & 4) break; }         // want "several exits"

TEST int stale(int s) {
  for (int j = 0; j < N; j++) { // want "depends on the order"
    int before = s;
    for (int i = 0; i < N; i++) s = before + a[i][j];
  }
  return s;
}

TEST void triangle(void) {
  for (int j = 0; j < N; j++) // want "inner bounds depend"
    for (int i = 0; i < j; i++) a[i][j]++;
}

TEST void imperfect(void) {
  for (int j = 0; j < N; j++) { // want "not perfect"
    line[j]++;
    for (int i = 0; i < N; i++) a[i][j]++;
  }
}

TEST int counter_escapes(int n) {
  int j;
  for (j = 0; j < n; j++) // want "used after its loop"
    for (int i = 0; i < n; i++) a[i][j]++;
  return j;
}

TEST void wraps(unsigned char from) {
  for (unsigned char j = from; j != 3; j++) // want "may wrap"
    for (int i = 0; i < N; i++) a[i][j % N]++;
}

TEST void tests_last(int j) {
  do
    for (int i = 0; i < N; i++) a[i][j]++;
  while (++j < N); // want "test at its top"
}

TEST void hinted(void) {
  for (int j = 0; j < N; j++) // want "pragma"
#pragma GCC ivdep
    for (int i = 0; i < N; i++) a[i][j]++;
}

TEST void jumps(void) { // want "abnormal edges"
  if (!setjmp(back)) COLUMNS(0, N) a[i][j]++;
}

// Prints what a test did, and fills the arrays afresh.
TEST void show(void) {
  for (int k = 0; k < N * N; k++) {
    int i = k / N, j = k % N;
    see(a[i][j]), see(b[i][j]), see(line[k % (2 * N)]), see(points[i][j].x), see(both.wide[i][j]);
    see(real[i][j] * 1e12), see(sums[j] * 1e12), see(total);
    a[i][j] = both.wide[i][j] = k * k % 97, b[i][j] = points[i][j].y = k * 7 % 53, real[i][j] = 1.0 / (k + 3);
    rows[i] = &line[i];
  }
  printf("%u\n", hash);
}
#define RUN(call) call, show()

int main(void) {
  show();
  see(sum(N, N)), see(sum(3, 7)), see(sum(0, INT_MIN)), see(sum(4, 0)), see(sum_near_overflow(0));
  see(several(N)), see(several(0)), see(one_after_another(N));
  RUN(no_outer_trips(0, ULONG_MAX)), RUN(no_outer_trips(3, 5)), RUN(backwards(N - 1)), RUN(backwards(0));
  RUN(column_sums()), RUN(from_above()), RUN(diagonal()), RUN(fields()), RUN(parameter(a)), RUN(vla(N, a));
  RUN(flat(N, (int *)a, (int *)b)), RUN(flat_stencil(N, (int *)a)), RUN(allocated(N - 1)), RUN(product());
  RUN(in_order()), RUN(antidiagonal()), RUN(transposed()), RUN(one_cell()), RUN(skewed()), RUN(indirect());
  RUN(punned()), RUN(rows_overlap(3, (int *)a)), RUN(row_spills(N - 1, (int *)a)), RUN(index_wraps(UINT_MAX));
  RUN(pointers(a + 1, (int(*)[N])&a[0][1])), RUN(row_pointers()), RUN(other_name()), RUN(calls()), RUN(is_volatile());
  printf("%a %d %d %d %d\n", floats(0), hashes(1), alternates(1), last(0), stale(0));
  RUN(prefix(0)), RUN(breaks()), RUN(triangle()), RUN(imperfect()), RUN(see(counter_escapes(5)));
  RUN(wraps(250)), RUN(tests_last(2)), RUN(hinted()), RUN(jumps());
}
