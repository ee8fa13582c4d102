// Most of these would print something else, or fault, if they were rewritten.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

struct pair { int a, b; };
struct bits { unsigned low : 3, high : 5; };
struct __attribute__((packed)) tight { char c; int n; };
union cell { int n; char c; };
int global, ready, *kept;
volatile int port;
jmp_buf env;

static void sometimes(int c, int *out) { if (c) *out = 1; } // want "out stays: it is not written on every path"
static void one_field(int c, struct pair *out) { out->a = 1; if (c) out->b = 2; } // want "out stays: it is not written on every path"
static void optional(int *out) { if (out) *out = 1; } // want "out stays: it is compared"
static void updated(int *out) { *out += 1; } // want "out stays: it is read through"
static void escapes(int *out) { *out = 1; kept = out; } // want "out stays: it escapes"
static void indexed(int *out, int n) { out[n] = 1; } // want "out stays: an offset is not constant"
static void is_volatile(volatile int *out) { *out = 1; } // want "out stays: an access is volatile"
static void bit_field(struct bits *out) { out->high = 1; } // want "out stays: an access is to a bit-field"
static void packed(struct tight *out) { out->n = 1; } // want "out stays: an access may be misaligned"
static void whole(struct pair *out) { *out = (struct pair){0}; } // want "out stays: an access is not to a scalar"
static void overlapping(union cell *out) { out->c = 1; out->n = 512; out->c = 2; } // want "out stays: its writes overlap"
static void many(int *out) { out[0] = 0, out[1] = 0, out[2] = 0, out[3] = 0; } // want "out stays: .* more than 3 values"
static struct pair record(int *out) { *out = 1; return (struct pair){7, 8}; } // want "out stays: the results would not all be"

static int read_after(int *out) { *out = 11; return global; } // want "out stays: what follows the write"
static void written_after(int *out) { *out = 12; global = 13; } // want "out stays: what follows the write"
static int peek(void) { return *kept; }
static int read_by_callee(int *out) { *out = 14; return peek(); } // want "out stays: what follows the write"
static int read_by_param(int *out, int *in) { *out = 15; return *in; } // want "out stays: what follows" "in stays: it is read"
static void published(int *out) { *out = 16; __atomic_store_n(&ready, 1, __ATOMIC_RELEASE); } // want "out stays: what follows"
static void signalled(int *out) { *out = 17; port = 1; } // want "out stays: what follows the write"
static void jumps(int *out) { *out = 18; if (!port) return; longjmp(env, 1); } // want "out stays: what follows the write"
static void exits(int *out) { *out = 19; if (port) exit(0); } // want "out stays: what follows the write"

static void next_round(int *out) { // want "out stays: what follows the write"
  int n = 3;
  do *out = global + 1; while (--n);
}

static void then_sometimes(int c, int *out, int *maybe) { // want "out stays: what follows" "maybe stays: it is not written"
  *out = 20;
  if (c) *maybe = 21;
}

static void either_order(int c, int *a, int *b) { // want "a stays: it may alias another" "b stays: what follows"
  if (c) *a = 1, *b = 2;
  else *b = 3, *a = 4;
}

static void show(void) { printf("%d\n", global); }
void jump(void) { jumps(&global); }

static void stack_top(char **p) { char here; *p = global ? &here : &here + 1; } // want "the address of a local"

int main(void) {
  char *top;
  stack_top(&top), printf("%d\n", top != 0);
  int local, same, a[4];
  struct pair pair = {0, 9};
  struct bits bits = {0};
  struct tight tight;
  union cell cell;
  sometimes(0, 0), one_field(0, &pair), optional(0), updated(&global), escapes(&local), many(a), indexed(a, 1);
  is_volatile(&port), bit_field(&bits), packed(&tight), overlapping(&cell);
  printf("%d %d %d %d %d\n", pair.b, a[1], bits.high, tight.n, cell.n);
  whole(&pair), pair = record(&pair.a);
  printf("%d %d\n", pair.a, read_after(&global));
  written_after(&global), show();
  printf("%d %d\n", read_by_callee(&local), read_by_param(&same, &same));
  published(&global), signalled(&global), next_round(&global), show();
  then_sometimes(1, &global, &global), show();
  for (int c = 0; c < 2; c++) either_order(c, &global, &global), show();
  atexit(show);
  extern void catches(void);
  catches(), show();
  exits(&global);
}

void catches(void) {
  if (!setjmp(env)) jump();
}
