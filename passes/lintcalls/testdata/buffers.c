#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct point { int x, y; };
void unknown(void);
__attribute__((nonnull(2))) void second(void*, void*);
__attribute__((access(write_only, 1, 2))) void fill(int*, int);
__attribute__((access(read_only, 1))) void peek(const long*);
void four(int a[static 4]);
void some(int n, int a[static n]);
void hint(int n, int a[n], int b[8]);

static int get_y(struct point* p) { return p->y; }
static int nested(struct point* p) { return get_y(p + 1); }
static void clear(int* a, int n) { for (int i = 0; i < n; i++) a[i] = 0; }
static void wipe(void* p, size_t n) { memset(p, 0, n); }
static int previous(int* p) { return p[-1]; }
static int after_branch(int* p, int n) { if (n > 5) n = 5; return p[3] + n; }
static int guarded(int* p) { return p ? *p : 0; }
static int sometimes(int* p, int n) { return n ? p[9] : 0; }
static int after_call(int* p) { unknown(); return *p; }
static int* address_only(struct point* p) { return &p->y; }
static int search(int* p) { for (int i = 0; i < 100; i++) if (p[i]) return i; return -1; }
__attribute__((weak)) int replaceable(int* p) { return *p; }

void null(char* s) {
  char* none = 0;
  second(s, none);     // want "second: argument 2 is null"
  memcpy(s, none, 40); // want "memcpy: argument 2 is null"
  *s = strlen(none);   // want "argument 1 is null"
  fopen(s, "r") && atoi(none) && puts(s); // want "argument 1 is null"
  fill(0, 2);          // want "argument 1 is null"
  four(0);             // want "argument 1 is null"
  get_y(0);            // want "argument 1 is null"
  clear(0, 1);         // want "argument 1 is null"
}

void small(char* s, struct point by_value, FILE* file) {
  char b[10];
  int a[3], twelve = 12, *heap = malloc(2 * sizeof *heap);
  memcpy(b, s, twelve);   // want "argument 1 is too small: it has 10 bytes, but needs 12"
  memcpy(s, b + 4, 7);    // want "argument 2 is too small: it has 6 bytes, but needs 7"
  memset(&by_value, 0, 9); // want "has 8 bytes, but needs 9"
  memset(heap, 0, twelve); // want "has 8 bytes"
  const char* text = "0123456789";
  strcpy(b, text);        // want "needs 11"
  fread(a, 4, 4, file);   // want "needs 16"
  read(0, b, 11);         // want "needs 11"
  snprintf(b, 20, s, 1);  // want "needs 20"
  fill(a, 4);             // want "has 12 bytes, but needs 16"
  peek((long*)&a[2]);     // want "has 4 bytes, but needs 8"
  four(a);                // want "needs 16"
  some(5, a);             // want "argument 2 is too small"
  nested(&by_value);      // want "has 8 bytes, but needs 16"
  clear(a, 4);            // want "needs 16"
  wipe(b, 11);            // want "needs 11"
  previous(a);            // want "0 bytes before it, but needs 4"
  after_branch(a, *s);    // want "needs 16"
}

void overlapping(char* s, int i, size_t n) {
  char b[64];
  memcpy(b, b + 10, 11);        // want "memcpy: the source and the destination overlap"
  memcpy(s + 20, s, 21);        // want "overlap"
  memcpy(&b[i], &b[i], 40 + n); // want "overlap"
  memcpy(b, b + 10, 10);
  memcpy(s, s + 1, n);
  memcpy(s, s + i, 40);
  memmove(b, b + 1, 40);
  if ((size_t)(s + 1) - (size_t)s >= 40) memcpy(s + 1, s, 40);
}

void fine(char* s, size_t n, int k) {
  char b[10], *none = 0;
  int a[3] = {1};
  size_t zero = 0;
  second(none, s);
  memcpy(none, s, zero);
  memcpy(none, s, n);
  memcpy(b + 10, s, zero);
  memcpy(b, b, zero);
  qsort(none, zero, 4, (int (*)(const void*, const void*))s);
  snprintf(none, 0, s, 1);
  getcwd(none, 100);
  *s = strncmp(b, s, 100) + strnlen(b, 100) + !memchr(b, 0, 100);
  strncpy(s, b, 100);
  memcpy(b, s, 10);
  fill(0, 0), fill(0, k), fill(a, 3), peek(0), hint(9, a, a), hint(1, 0, 0), some(3, a);
  clear(0, 0), clear(a, 3), clear(a, k), wipe(0, 0), previous(a + 3);
  guarded(0), sometimes(a, k), sometimes(0, 0), after_call(0), address_only(0), search(a), replaceable(0);
  second(s, k ? s : none);
}

static const int debugging = 0;
static int never_set;
static int disabled(void) { return 0; }
static int is_large(size_t n) { return n > 10; }
static void die(void) { exit(1); }

void unreachable(char* s, int k) {
  char b[10], *none = 0, *same = b;
  size_t n = 20;
  struct point mode = {0, 0};
  double ratio = 0.5;
  if (none) second(s, none);
  if (n <= sizeof b) memcpy(b, s, n);
  if (__builtin_expect(n < 5, 0)) memcpy(b, s, n);
  if (k && n < 5) memcpy(b, s, n);
  if (same != b) memcpy(b, same, 9);
  for (size_t i = n; i < 20; i++) memcpy(b, s, n);
  if (debugging || never_set) memcpy(b, s, n);
  if (disabled()) memcpy(b, s, n);
  if (!is_large(n)) memcpy(b, s, n);
  if (mode.x) memcpy(b, s, n);
  if (ratio > 1) memcpy(b, s, n);
  if (__builtin_object_size(same, 0) >= n) memcpy(b, s, n);
  const char* text = "more than ten bytes";
  if (strlen(text) < sizeof b) strcpy(b, text);
  if (k) memcpy(b, s, n); // want "too small"
  if (!none) die();
  second(s, none);
}

static void add(int* restrict to, const int* restrict from, int n) { while (n--) *to++ += *from++; }
static void at(int* restrict to, int* restrict from, int i) { to[i] = from[i] + 1; }
static int dot(int* restrict a, int* restrict b) { return *a * *b; }
static void apart(int* restrict a, int* restrict b) { a[0] = b[1]; }
static void checked(int* restrict a, int* restrict b) { if (a != b) *a = *b; }
static int one_or_other(int* restrict a, int* restrict b, int k) { if (k) return *b; return *a = 1; }
int disjoint(const int*, const int*, int);
static void wary(int* restrict a, int* restrict b, int n) {
  if (n > 0 && (a + n <= b || b + n <= a)) *a = *b;
  if ((size_t)a - (size_t)b >= 4) *a = *b;
  if (disjoint(a, b, n)) *a = *b;
}
static void plain(int* a, int* b) { *a += *b; }
__attribute__((access(write_only, 1, 3))) void declared(int* restrict, const int* restrict, int);
void silent(int* restrict, int* restrict);

void restricted(int* p, int n) {
  int a[8] = {0};
  add(p, p, n);         // want "add: arguments 1 and 2 are restrict, but point to one object that is written"
  add(a + 3, a, 4);     // want "restrict"
  add(p + n, p + n, 1); // want "restrict"
  at(a, a, n);          // want "restrict"
  declared(p, p, n);    // want "restrict"
  add(a + 4, a, 4), add(p, p, 0), add(p, p + n, n), add(a, p, n), declared(p, p, 0);
  dot(p, p), apart(p, p), checked(p, p), one_or_other(p, p, n), plain(p, p), silent(p, p);
  wary(p, p, n);
}
