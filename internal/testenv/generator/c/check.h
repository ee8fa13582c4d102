// Compares each function with its reference, which no pass has changed.
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define FAIL(...) (printf(__VA_ARGS__), exit(1))

static const char *current;
static int failed;

// Each function gets a process of its own, since it may crash or never end.
#define TRY(kind, name)                        \
  do {                                         \
    extern __typeof__(NAME(name)) name;        \
    if (start(#name)) {                        \
      check_##kind(NAME(name), name), exit(0); \
    }                                          \
  } while (0)

// Returns 1 in a new process, and then 0 once that has ended.
static int start(const char *name) {
  current = name;
  fflush(stdout);
  int child = fork(), status = -1;
  if (child == 0) return alarm(120), 1;
  waitpid(child, &status, 0);
  if (status) printf("%s: wait status %d\n", name, status), failed = 1;
  return 0;
}

int once(void) { return 0; }

#define OUTCOME(call) ({ hash = 0; see(call); hash; })

static void check_nest(nest_function *reference, nest_function *f) {
  if (run_nest(reference) != run_nest(f)) FAIL("%s: differs\n", current);
}

static const struct probe { u64 low, high; } *probes;
static unsigned probe_count;
#define USE_PROBES(array) probes = array, probe_count = COUNT(array)

static void check_switch(unsigned (*reference)(u64, u64, unsigned), __typeof__(reference) f) {
  for (const struct probe *p = probes; p < probes + probe_count; p++)
    for (unsigned y = 0; y < 6; y++)
      if (OUTCOME(reference(p->low, p->high, y)) != OUTCOME(f(p->low, p->high, y)))
        FAIL("%s: differs for %#llx, %#llx, %u\n", current, p->low, p->high, y);
}

static void check_phis(unsigned (*reference)(unsigned, unsigned), __typeof__(reference) f) {
  for (unsigned n = 0; n < 12; n++)
    for (unsigned x = 0; x < 8; x++)
      if (OUTCOME(reference(n, x * 2654435761u)) != OUTCOME(f(n, x * 2654435761u)))
        FAIL("%s: differs for %u, %u\n", current, n, x * 2654435761u);
}

enum { SITES = 16, MAX_READS = 1 << 15 };
static unsigned char memory[1 << 17] __attribute__((aligned(16)));

// What the reference has read, in order. A site is an expression in the source, and
// loop tells apart the runs of its loops.
static struct read { int loop, site; size_t start, end; } reads[MAX_READS];
static int read_count, loop_count, checking_requests;

static size_t offset(const void *address) { return (size_t)address - (size_t)memory; }

void note_loop(void) { loop_count++; }

void note_read(int site, const void *address, unsigned size) {
  if (offset(address) > sizeof memory - size || read_count == MAX_READS || site >= SITES)
    FAIL("%s: the reference is out of bounds\n", current);
  reads[read_count++] = (struct read){loop_count, site, offset(address), offset(address) + size};
}

// Reports whether some bytes are exactly what some sites read in one run of a loop.
static int is_read(int loop, size_t start, size_t end) {
  static char covered[sizeof memory];
  char strays[SITES] = {0};
  for (struct read *r = reads; r < reads + read_count; r++)
    if (r->loop == loop && (r->start < start || r->end > end)) strays[r->site] = 1;
  memset(covered + start, 0, end - start);
  for (struct read *r = reads; r < reads + read_count; r++)
    if (r->loop == loop && !strays[r->site]) memset(covered + r->start, 1, r->end - r->start);
  return !memchr(covered + start, 0, end - start);
}

void announce(const void *address, size_t size) {
  if (!checking_requests) return;
  size_t start = offset(address);
  if (size > 0 && start < sizeof memory && size <= sizeof memory - start)
    for (int loop = 1; loop <= loop_count; loop++)
      if (is_read(loop, start, start + size)) return;
  FAIL("%s: no loop reads exactly the %zu bytes at offset %zd\n", current, size, start);
}

static void check_reads(unsigned (*reference)(const void *, const void *, int, int), __typeof__(reference) f) {
  static const int sizes[][2] = {{0, 0}, {1, 0}, {2, 1}, {3, 5}, {7, 7}, {8, 2}, {64, 0}, {0, 9}, {101, 100}, {120, 3}, {30, 120}};
  for (unsigned n = 0; n < sizeof memory / 4; n++) ((unsigned *)memory)[n] = n * 2654435761u >> 3;
  checking_requests = 1;
  for (unsigned t = 0; t < COUNT(sizes); t++) {
    const void *first = memory + sizeof memory / 2, *second = first + (t & 1) * 4800;
    int n = sizes[t][0], k = sizes[t][1];
    read_count = loop_count = 0;
    unsigned want = OUTCOME(reference(first, second, n, k));
    if (OUTCOME(f(first, second, n, k)) != want) FAIL("%s: differs for %d, %d\n", current, n, k);
  }
}

