// A hook may run before main, in a signal handler, or inside the program's own
// malloc, getenv or write, which are instrumented too. So it takes no lock of its
// own, and talks to the kernel rather than to the C library.
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// Hidden, so that a library exports nothing new and calls need no PLT.
#define HOOK __attribute__((weak, visibility("hidden")))
#define SLOW_PATH __attribute__((noinline, cold))

enum { STDERR = 2, STATUS_BAD_SETTING = 125, MAX_PARTS = 10 };

// Hooks do nothing until a constructor has read their variable. Before that, as in what
// an ifunc resolver calls, even errno may not exist. Every object has the constructor,
// but all call the one `start` that the linker chose along with the hook.
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#define AT_START(name, start) \
  HOOK void name(void) {      \
    static int started;       \
    int saved = errno;        \
    if (!started++) start();  \
    errno = saved;            \
  }                           \
  __attribute__((constructor(100))) static void construct(void) { name(); }

// Returns a variable's value, given "NAME=", unless it is unset or empty.
static const char* setting(const char* prefix) {
  for (char** entry = __environ; entry && *entry; entry++) {
    const char *wanted = prefix, *text = *entry;
    while (*wanted && *wanted == *text) wanted++, text++;
    if (!*wanted && *text) return text;
  }
  return 0;
}

// Writes the strings up to a null one, in one piece so that threads' lines don't mix.
static int write_parts(int fd, const char* const* parts) {
  struct iovec pieces[MAX_PARTS];
  long count = 0, total = 0, written;
  for (; parts[count]; count++) {
    const char* end = parts[count];
    for (; *end; end++) __asm__("" : "+r"(end));  // or GCC would call strlen
    pieces[count] = (struct iovec){(void*)parts[count], end - parts[count]};
    total += end - parts[count];
  }
  do written = syscall(SYS_writev, (long)fd, pieces, count);
  while (written < 0 && errno == EINTR);
  if (written >= 0 && written < total) errno = ENOSPC;
  return written == total;
}

#define WRITE_LINE(fd, ...) write_parts(fd, (const char* const[]){__VA_ARGS__, "\n", 0})
#define SAY(...) WRITE_LINE(STDERR, "gimbal: ", __VA_ARGS__)
#define STOP(status, ...) (SAY(__VA_ARGS__), _exit(status))
