#include <stdio.h>
#include <string.h>

struct point { int x, y; };
struct padded { char c; double d; };
struct nested { struct point at; short tag[1]; };
struct node { int value; struct node *next; };
union cell { float f; unsigned u; unsigned char bytes[4]; };
struct wide { long a[40]; _Bool flag; };

int sink;
struct point shared = {3, 4};
static const struct point fixed = {7, 8};

static int scalar(const int *p) { return *p * 2; } // want `p becomes \[i32\]`
static int fields(struct point *p) { return p->x * p->y + p->x; } // want `p becomes \[i32 i32\]`
static double padding(struct padded *p) { return p->c + p->d; } // want `p becomes \[i8 f64\]`
static int offsets(const int *p) { const int *q = p + 1; return p[-1] * 100 + *q; } // want `p becomes \[i32 i32\]`
static unsigned punned(union cell *p) { return p->u + p->bytes[3] + (p->f > 1); } // want `p becomes \[u32 u8 f32\]`
static long far(struct wide *p) { return p->a[39] + p->flag; } // want `p becomes \[i64 bool\]`

static int both_arms(struct point *p, int c) { // want `p becomes \[i32\]`
  if (c) return p->x + 1;
  return p->x - 1;
}

static int written_after(int *p, int *q) { // want `p becomes \[i32\]` "q stays: it is written through"
  int old = *p;
  *q = old + 1;
  return old;
}

static int twice(int n) { int a[2] = {n, n}; return a[0] + a[n & 1]; }
static int after_harmless_call(int *p) { int n = twice(3); return n + *p; } // want `p becomes \[i32\]`

// Only the callers show that these are safe.
static int private_local(int *p, int c) { puts("called"); return c ? *p : 0; } // want `p becomes \[i32\]`
static int constant(const struct point *p, int c) { sink++; return c ? p->y : 0; } // want `p becomes \[i32\]`

static int relay(const struct point *p, int n) { // want `p becomes \[i32\]`
  int x = p->x;
  return n ? x + relay(p, n - 1) : x;
}

static int list(struct node *p) { // want `p becomes \[i32 \*struct node\]`
  int value = p->value;
  return p->next ? value + list(p->next) : value;
}

static int by_value(struct point p) { p.x += 5; return p.x * p.y; } // want `p becomes \[i32 i32\]`
static double by_value_padded(const struct padded p) { return p.d; } // want `p becomes \[f64\]`
static int by_value_nested(struct nested p) { return p.at.y + p.tag[0]; } // want `p becomes \[i32 i16\]`
static struct point by_value_whole(struct point p, int n) { // want `p becomes \[i32 i32\]`
  p.y++;
  return n ? by_value_whole(p, n - 1) : p;
}
static int by_value_addressed(struct point p) { return memcmp(&p, &fixed, sizeof p) == 0; } // want `p becomes \[i32 i32\]`

struct __attribute__((packed)) tight { char c; int n; };
static int by_value_packed(struct tight p) { return p.c + p.n; } // want `p becomes \[i8 i32\]`

int main(int argc, char **argv) {
  int a[3] = {1, 2, 3}, mine = 9;
  struct padded pad = {2, 0.5};
  union cell cell = {.f = 2.5f};
  static struct wide wide = {.a[39] = 6, .flag = 1};
  struct node last = {5, 0}, first = {argc, &last};
  printf("%d %d %g %d\n", scalar(&a[argc]), fields(&shared), padding(&pad), offsets(a + 1));
  printf("%u %ld %d\n", punned(&cell), far(&wide), both_arms(&shared, argc));
  sink = written_after(&shared.x, &shared.x);
  printf("%d %d\n", sink, after_harmless_call(&shared.x));
  printf("%d %d %d %d\n", private_local(&mine, argc), constant(&fixed, argc), relay(&shared, 3), list(&first));
  printf("%d %g %d\n", by_value(shared), by_value_padded(pad), by_value_nested((struct nested){{1, 2}, {3}}));
  printf("%d %d %d %d\n", by_value_whole(shared, 2).y, shared.y, by_value_addressed(fixed), by_value_packed((struct tight){1, 70000}));
}
