// Runs a function of nested loops.
#include <stdio.h>

unsigned a[N][N], b[N][N], line[2 * N], cell;
struct cell cells[N][N];
static unsigned pool[2 * N * N], own[2 * N * N], hash;

__attribute__((noipa)) void see(unsigned x) { hash = hash * 31 + x, cell += x & 1; }

typedef unsigned nest_function(int, int, int, unsigned, unsigned (*)[N], unsigned *, unsigned *, unsigned *);

static unsigned run_nest(nest_function *f) {
  static const int sizes[][3] = {{10, 10, 12}, {7, 9, 9}, {2, 8, 10}, {9, 2, 3}, {3, 3, 1}, {6, 5, 2}, {0, 0, 0}};
  hash = cell = 0;
  for (int t = 0; t < 7; t++) {
    for (int k = 0; k < N * N; k++) {
      int i = k / N, j = k % N;
      a[i][j] = k * k + t, b[i][j] = k * 77, cells[i][j].x = cells[i][j].y = line[k % (2 * N)] = k ^ t;
      pool[k] = pool[k + N * N] = own[k] = own[k + N * N] = k * 2654435761u;
    }
    int n = sizes[t][0];
    see(f(n, sizes[t][1], sizes[t][2], n, t & 1 ? a : (void *)(pool + 1), t & 2 ? (void *)b : pool, own, n ? &line[t] : 0));
    for (int k = 0; k < N * N; k++) {
      int i = k / N, j = k % N;
      see(a[i][j] + 3 * b[i][j] + 5 * cells[i][j].x + 7 * cells[i][j].y + 11 * line[k % (2 * N)]);
      see(pool[k] + 3 * pool[k + N * N] + 5 * own[k] + 7 * own[k + N * N] + cell);
    }
  }
  return hash;
}

