#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WEAK __attribute__((weak))

enum size { SMALL };
static int offset = 40, calls;
WEAK __thread int per_thread;
WEAK long total;
WEAK const long limit = 3;
WEAK long table[4];
WEAK struct { double mean; long count; } statistics;
WEAK struct { union { double real; long whole; } number; } cell;

// printf becomes puts here, a symbol that the source does not spell.
WEAK void greet(void) {
  printf("runtime\n");
  fflush(stdout);
  if (write(1, "written\n", 8) != 8) abort();
}

WEAK void describe(void) {
  printf("enum %zu, wchar_t %zu, char %d, off_t %zu\n", sizeof(enum size), sizeof L'a', (char)200, sizeof(off_t));
#ifdef FROM_SYSROOT
  puts("sysroot");
#endif
}

WEAK void unwind(void) {
  void* frames[8];
  puts(backtrace(frames, 8) > 3 ? "unwound" : "stuck");
}

static void add(void) {
  int sum;
#ifdef __x86_64__
  __asm__("movl %1, %0" : "=r"(sum) : "r"(offset++ + ++calls));
#else
  sum = offset++ + ++calls;
#endif
  printf("%d\n", sum);
}
WEAK void add_alias(void) __attribute__((alias("add")));

WEAK void take(const char* text, long n) { printf("%s %ld\n", text, n); }
WEAK int take_more(const char* text, ...) { return puts(text); }
