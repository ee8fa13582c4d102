// What the generated functions use.
typedef unsigned long long u64;

#define N 12
extern unsigned a[N][N], b[N][N], line[2 * N], cell;
extern struct cell { unsigned x, y : 9; } cells[N][N];

struct pair { unsigned short x, y; };
struct triple { unsigned x, y[2]; };
struct __attribute__((packed)) mixed { unsigned char x; unsigned y, z : 5; };
typedef unsigned vector __attribute__((vector_size(16)));

// Makes a value, and its place in the order of such values, part of the result.
void see(unsigned x);
// Returns 0. GCC takes it for setjmp, and so makes abnormal edges.
int once(void) __attribute__((returns_twice));

#ifdef REFERENCE
void note_loop(void);
void note_read(int site, const void *address, unsigned size);
#define NAME(name) reference_##name
#define LOOP note_loop()
#define READ(site, place) (note_read(site, &place, sizeof place), place)
#else
#define NAME(name) name
#define LOOP
#define READ(site, place) place
#endif

#if defined __x86_64__ || defined __i386__
#define JUMP_IF(c, label) __asm__ goto("test %0, %0; jnz %l1" : : "r"((unsigned)(c)) : "cc" : label)
#else
#define JUMP_IF(c, label) if (c) goto label
#endif

#define FUNCTION(name) __attribute__((noipa)) unsigned NAME(name)
#define SWITCH(name) FUNCTION(name)(u64 x, u64 high, unsigned y)
#define READS(name) FUNCTION(name)(const void *first, const void *second, int n, int k)
#define PHIS(name) FUNCTION(name)(unsigned n, unsigned x)
#define NEST(name) \
  FUNCTION(name)(int n, int m, int w, unsigned k, unsigned (*p)[N], unsigned *q, unsigned *restrict r, unsigned *rare)

