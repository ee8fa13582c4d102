// Most of these would print something else, or fault, if they were promoted.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

struct point { int x, y; };
struct four { int a, b, c, d; };
struct bits { unsigned low : 3, high : 5; };
struct __attribute__((packed)) tight { char c; int n; };
struct padded { char c; int n; };
struct __attribute__((scalar_storage_order("big-endian"))) swapped { int n; };
union cell { float f; int n; };
struct node { int value; struct node *next; };

int global, *kept, ready;
volatile int port;

static int aliased(int *p, int *q) { *q = 5; return *p; } // want "p stays: memory may change" "q stays: it is written"
static int by_global(int *p) { global++; return *p; } // want "p stays: memory may change"
static void bump(void) { ++*kept; }
static int by_callee(int *p) { bump(); return *p; } // want "p stays: memory may change"
static void keep(int *p) { kept = p; } // want "p stays: it escapes"
static int by_asm(int *p) { __asm__ volatile("" ::: "memory"); return *p; } // want "p stays: memory may change"

static int in_loop(int *p) { // want "p stays: memory may change"
  int sum = 0, n = 3;
  do sum += *p, global++; while (--n);
  return sum;
}

static int by_recursion(int *p, int n) { // want "p stays: memory may change"
  int x = *p;
  global++;
  return n ? x + by_recursion(p, n - 1) : x;
}

static void *publish(void *unused) {
  global = 77;
  __atomic_store_n(&ready, 1, __ATOMIC_RELEASE);
  return unused;
}
static int after_acquire(int *p) { // want "p stays: memory may change"
  while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) {}
  return *p;
}
static int after_volatile(int *p) { return port ? 0 : *p; } // want "p stays: memory may change"

static int conditional(int *p, int c) { return c ? *p : 0; } // want "p stays: a load may not happen"
static int racy(int *p, int c) { return c ? *p : 0; } // want "p stays: a load may not happen"
static int too_small(int *p, int c) { return c ? p[1] : 0; } // want "p stays: a load may not happen"
static int after_loop(int *p, unsigned n) { while (n != 1) n /= 2; return *p; } // want "p stays: a load may not happen"
static int may_exit(int *p, int c) { if (c) exit(0); return *p; } // want "p stays: a load may not happen"

static int tested(struct node *p) { return p ? p->value + tested(p->next) : 0; } // want "p stays: it is compared"
static int compared(int *p) { return *p + (p == &global); } // want "p stays: it is compared"
static int *returned(int *p) { return p + *p; } // want "p stays: it escapes"
static int as_number(int *p) { return *p + ((unsigned long)p & 1); } // want "p stays: it escapes"
static int indexed(int *p, int n) { return p[n]; } // want "p stays: an offset is not constant"
static int stepped(int *p, int n) { return n ? *p + stepped(p + 1, n - 1) : 0; } // want "p stays: it escapes"
static int in_memory(int *p) { int **q = &p; return **q; } // want "p stays: it lives in memory"
static int is_volatile(volatile int *p) { return *p; } // want "p stays: an access is volatile"
static int atomic(_Atomic int *p) { return *p; } // want "p stays: it escapes"
static int bit_field(struct bits *p) { return p->high; } // want "p stays: an access is to a bit-field"
static int byte_order(struct swapped *p) { return p->n; } // want "p stays: .* another byte order"
static int packed(struct tight *p) { return p->n; } // want "p stays: an access may be misaligned"
static int copied(struct point *p) { struct point q = *p; return q.x; } // want "p stays: an access is not to a scalar"
static int many(struct four *p) { return p->a + p->b + p->c + p->d; } // want "p stays: .* more than 3 values"

static int large(struct four s) { return s.a + s.d; } // want "s stays: .* more than 3 values"
static int with_union(union cell s) { return s.n; } // want "s stays: it has a union"
static int with_bits(struct bits s) { return s.high; } // want "s stays: it has a bit-field"
static int with_padding(struct padded s) { port = ((char *)&s)[1]; return s.n; } // want "s stays: its padding may be read"
static int with_byte_order(struct swapped s) { return s.n; } // want "s stays: it has a part that"
static int from_volatile(struct point s) { return s.x; } // want "s stays: a caller's struct"

static int unset(int *p, int c) { return c ? *p : 0; } // want "p stays: .* a caller may not have set"
static int half_set(struct point s) { return s.x ? s.y : 0; } // want "s stays: a caller may not have set"
int sets_sometimes(int c) {
  int n;
  struct point s;
  if ((s.x = c)) n = s.y = c;
  return unset(&n, c) + half_set(s);
}

int main(void) {
  int local = 1, twice = 2, a[3] = {1, 2, 3};
  keep(&local);
  printf("%d\n", aliased(&twice, &twice));
  printf("%d\n", by_global(&global));
  printf("%d\n", by_callee(&local) + by_asm(&local));
  printf("%d\n", in_loop(&global));
  printf("%d\n", by_recursion(&global, 3));
  pthread_t thread;
  pthread_create(&thread, 0, publish, 0);
  int unseen = racy(&global, 0), seen = after_acquire(&global);
  pthread_join(thread, 0);
  int one = 1;
  printf("%d %d %d %d %d\n", unseen, seen, after_volatile(&global), conditional(0, 0), too_small(&one, 0));
  struct node node = {4, 0};
  printf("%d %d %d %d\n", after_loop(&global, 8), tested(&node), compared(&global), *returned(a));
  printf("%d %d %d %d\n", as_number(a), indexed(a, 2), stepped(a, 3), in_memory(a));
  _Atomic int counter = 3;
  struct bits bits = {1, 9};
  struct swapped swapped = {258};
  struct four four = {1, 2, 3, 4};
  static volatile struct point device = {5, 6};
  printf("%d %d %d %d\n", is_volatile(&port), atomic(&counter), bit_field(&bits), byte_order(&swapped));
  printf("%d %d %d\n", packed(&(struct tight){1, 2}), copied(&(struct point){1, 2}), many(&four));
  printf("%d %d %d\n", large(four), with_union((union cell){1.5f}), with_bits(bits));
  printf("%d %d %d\n", with_padding((struct padded){1, 2}), with_byte_order(swapped), from_volatile(device));
  return may_exit(0, 1);
}
