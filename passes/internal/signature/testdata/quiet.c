// Plain GCC warns of nothing here. With the constants of a clone, or once that is inlined, it
// would warn of paths that never run.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int io(int);
void use(int), see(const void *);
#define WORK8 io(1), io(2), io(3), io(4), io(5), io(6), io(7), io(8)
#define WORK WORK8, WORK8, WORK8, WORK8, WORK8, WORK8
#define TWICE(f, a, b) void f##_1(void) { f(a); } void f##_2(void) { f(b); }

static int get(int *out, int mode) {
  WORK;
  if (io(mode)) *out = io(9);
  return io(10);
}
void gets_1(void) { int x; if (get(&x, 0) == 0) use(x); }
void gets_2(void) { int y; if (get(&y, 1) == 0) use(y); }

static int get_if(int *out, int wanted) {
  WORK;
  if (wanted) *out = io(9);
  return io(10);
}
static int get_nothing(int *out) { return get_if(out, 0); }
void through_a_wrapper(void) { int x; if (get_nothing(&x)) use(x); }
void directly(void) { int x; if (get_if(&x, 1)) use(x); }

static void own_register(int set) { int x; WORK; if (set) x = 1; if (io(0)) use(x); }
TWICE(own_register, 0, 1)
static void own_memory(int set) { int x; WORK; if (set) see((int *){0}), sscanf("1", "%d", &x); if (io(0)) use(x); }
TWICE(own_memory, 0, 1)

int table[4];
static void indexes(int n) { WORK; if (io(0)) table[n] = 1; }
TWICE(indexes, 1, 9)
static void loops(int n) { WORK; if (io(0)) for (int i = 0; i < n; i++) table[i] = io(i); }
TWICE(loops, 4, 9)
static void fills(int n) { char b[8]; WORK; if (io(0)) for (int i = 0; i < n; i++) b[i] = 0; see(b); }
TWICE(fills, 8, 99)
static void compares(int n) { WORK; int k = io(0); if (k > n) table[k] = 1; }
TWICE(compares, 0, 9)
static void chooses(int large) { char b[8]; WORK; memset(b, 0, large ? io(0) ? 16 : 32 : 8), see(b); }
TWICE(chooses, 0, 1)
static void copies(size_t n) { char b[8]; WORK; if (io(0)) memcpy(b, table, n); see(b); }
TWICE(copies, 8, 12)
static void formats(int n) { char b[4]; WORK; if (io(0)) sprintf(b, "%x", n), see(b), snprintf(b, sizeof b, "%x", n); see(b); }
TWICE(formats, 1, 0x12345)
void formats_3(int n) { formats(n); }
static void allocates(size_t n) { WORK; if (io(0)) see(malloc(n)); }
TWICE(allocates, 1, -1)
static void measures(const char *s) { WORK; if (io(0)) use((int)strlen(s)); }
TWICE(measures, "text", NULL)
static void reads(int *p) { WORK; if (io(0)) use(*p); }
TWICE(reads, table, NULL)
static void frees(int *p) { WORK; if (io(0)) free(p); }
TWICE(frees, table, NULL)
static void overlaps(int *p) { WORK; if (io(0)) memcpy(table, p, 12); }
TWICE(overlaps, table + 1, NULL)

static inline void clear(char *p, size_t n) { memset(p, 0, n); }
static void in_a_helper(size_t n) { char b[8]; WORK; if (io(0)) clear(b, n); see(b); }
TWICE(in_a_helper, 8, 12)

static int length(int large) { WORK; return large * 8 + 1; }
void uses_a_result(void) { int n = length(1); if (io(0)) table[n] = 1; }
void uses_another(void) { table[length(0)] = 1; }

static void frame(int n) { char b[600]; WORK; use(n), see(b); }
void frame_1(void) { char b[600] = ""; see(b), frame(1), see(b); }
void frame_2(void) { char b[600] = ""; see(b), frame(2), see(b); }

// The callers come to do the loads and stores.
__attribute__((noinline)) static int loads(int *p) { return *p; }
void load_1(void) { int *p = malloc(8); if (p && io(0)) use(loads(p)); free(p); }
void load_2(void) { if (io(0)) use(loads(table + 4)); }
__attribute__((noinline)) static char stores(long *p) { p[1] = io(0); return 1; }
void store_1(void) { long x; if (io(0)) use(stores(&x)); }
void store_2(void) { use(stores(io(0) ? NULL : (long *)table)); }
