#include <stdlib.h>

int g, h, *stored;
extern int g_again __attribute__((alias("g")));
extern int outside, elsewhere;
int* opaque(void);

#define PAIR(name) static void name(int* a, int* b) { *a += *b; }

PAIR(locals)      // want "never alias each other: a and b" "never alias a global: a, b"
PAIR(swapped)     // want "each other: a and b" "a global: a, b"
PAIR(heap)        // want "each other" "a global: a, b"
PAIR(wrapped)     // want "each other" "a global: a, b"
PAIR(with_null)   // want "each other" "a global: a, b"
PAIR(globals)     // want "each other" "a may point into a global" "b may point into a global"
PAIR(merged)      // want "each other" "never alias a global: b$" "a may point into a global"
PAIR(chained)     // want "each other" "a global: a, b"
PAIR(beside_own)  // want "each other" "a may point anywhere" "never alias a global: b$"

PAIR(once_same)   // want "a and b may alias" "a global: a, b"
PAIR(one_array)   // want "may alias" "a global: a, b"
PAIR(by_phi)      // want "may alias" "a global: a, b"
PAIR(by_result)   // want "may alias" "a global: a, b"
PAIR(by_chain)    // want "may alias" "a may point into" "b may point into"
PAIR(two_names)   // want "may alias" "a may point into" "b may point into"
PAIR(externals)   // want "may alias" "a may point into" "b may point into"
PAIR(loaded)      // want "may alias" "a may point anywhere" "never alias a global: b$"
PAIR(returned)    // want "may alias" "a may point anywhere" "never alias a global: b$"
PAIR(from_number) // want "may alias" "a may point anywhere" "never alias a global: b$"
PAIR(from_public) // want "may alias" "a may point anywhere" "b may point anywhere"
PAIR(taken)       // want "not all callers"

static int* make(void) { return malloc(sizeof(int)); }
static int* next(int* p) { return p + 1; } // want "a global: p"
static void middle(int* p, int* q) { chained(q, p + 1); } // want "each other" "a global: p, q"
static void pass_on(int* p) { by_chain(p, &g); }          // want "p may point into"

static void rotates(int* a, int* b, int n) { // want "each other" "a global: a, b"
  int mine;
  if (n) rotates(b, a, n - 1), rotates(&mine, a, n - 1);
}

static void collapses(int* a, int* b, int* c, int n) { // want "each other: a and b, a and c$" "b and c may alias" "a global: a, b, c"
  if (n) collapses(a, c, c, n - 1);
}

static void spreads(int* a, int* b, int* c, int n) { // want "a and b may" "a and c may" "b and c may" "a global: a, b, c"
  if (n) spreads(b, c, c, n - 1);
}

void visible(int* p, int* q) { // want "not all callers"
  int own;
  from_public(p, q);
  beside_own(p, &own);
}

void (*escaped)(int*, int*) = taken;

void calls(int n, long number) {
  int x, y, z, array[4], varying[n];
  locals(&x, varying);
  swapped(&x, &y), swapped(&y, &x);
  heap(malloc(4), calloc(1, 4));
  wrapped(make(), make());
  with_null(&x, 0);
  globals(&g, &h), globals(&outside, &g);
  int* walker = array;
  for (int i = 0; i < n; i++) merged(i & 1 ? walker++ : &g, &x);
  middle(array, &x);
  once_same(&x, &y), once_same(&x, &x);
  one_array(array, array + n);
  by_phi(n ? &x : &y, &y);
  by_result(next(array), &array[1]);
  pass_on(&g);
  two_names(&g, &g_again);
  externals(&outside, &elsewhere);
  loaded(stored, &x), returned(opaque(), &x), from_number((int*)number, &x);
  taken(&x, &y);
  rotates(&x, &y, n), collapses(&x, &y, &z, n), spreads(&x, &y, &z, n);
}
