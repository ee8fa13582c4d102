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

static enum { UNREAD, OFF, ON } mode;

static int mode_is(unsigned wanted) { return __atomic_load_n(&mode, __ATOMIC_ACQUIRE) == wanted; }

static void set_mode(unsigned to) { __atomic_store_n(&mode, to, __ATOMIC_RELEASE); }

// Returns a variable's value, given "NAME=". If it is unset or empty, the hook is turned off.
static const char* setting(const char* prefix) {
  if (!__environ) return 0;  // too early to tell
  for (char** entry = __environ; *entry; entry++) {
    const char *wanted = prefix, *text = *entry;
    while (*wanted && *wanted == *text) wanted++, text++;
    if (!*wanted && *text) return text;
  }
  set_mode(OFF);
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
