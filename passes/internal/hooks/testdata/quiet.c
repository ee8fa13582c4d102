// Plain GCC warns of none of this, though a hook would use what the program does not.
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

void use(void *);
int more(void);
jmp_buf again;

char *after_free(char *p, int keep) {
  char *q = keep ? p : p + 1;
  if (!keep) free(p);
  char *last = q;
  return keep ? last : 0;
}

long after_realloc(char *p, char *end) {
  long used = end - p;
  char *grown = realloc(p, 100);
  if (grown) p = grown;
  use(p);
  return used;
}

static int *same(int *p) { return p; }

int out_of_scope(int k) {
  int *p, result;
  {
    int local = k;
    p = same(&local);
    result = *p;
  }
  int *stale = same(p);
  (void)stale;
  return result;
}

static int *before(int *p) { return p - 1; }

int before_the_start(int k) {
  int cells[4] = {1, 2, 3, k};
  return before(cells)[4];
}

static void fill(char **out, int ok) {
  if (ok) *out = malloc(8);
}

static char *step(char *p) { return p + 1; }

void set_on_one_path(int ok) {
  char *p;
  fill(&p, ok);
  char *copy = p;
  if (ok) use(copy);
}

void unused_result(int ok, char *from) {
  char *p;
  if (ok) p = from;
  more();
  if (ok) use(step(p));
}

static int total(const int *p, int n) {
  int s = 0;
  for (int i = 0; i < n; i++) s += p[i];
  return s;
}

int not_yet_filled(int n) {
  int cells[8];
  n &= 7;
  for (int i = 0; i < n; i++) cells[i] = i;
  return total(cells, n) + total(0, 0);
}

void jumps(char *p, int k) {
  char *q = p;
  if (k) q++;
  use(q);
  if (setjmp(again)) return;
  while (more()) use(malloc(strlen("text")));
}
