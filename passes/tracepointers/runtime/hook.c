#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>

// Out of the program's way: it gets the descriptors that it would have got.
enum { HIGH_DESCRIPTOR = 512 };

static int trace = -1;
static char* path;   // absolute, as the program may change its directory
static char* given;  // the part of it that the user wrote

// The program may close the descriptor, and give its number to a file of its own. So ours is
// marked with a signal for asynchronous input, which has no effect on it and no other use.
enum { MARK = SIGWINCH };
static long marked;  // what the kernel then answers

SLOW_PATH static void give_up(int error) {
  __atomic_store_n(&trace, -1, __ATOMIC_RELAXED);  // strerror may call the program's malloc
  STOP(STATUS_BAD_SETTING, "cannot write GIMBAL_TRACE=", given, ": ", strerror(error));
}

SLOW_PATH static int open_trace(const char* name) {
  long fd =
      KERNEL(openat, AT_FDCWD, name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_LARGEFILE, 0666);
  if (fd < 0) give_up(-fd);
  KERNEL(fcntl, fd, F_SETSIG, MARK);
  long high = KERNEL(fcntl, fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
  if (high < 0) return fd;
  KERNEL(close, fd);
  return high;
}

static void start(void) {
  const char* name = setting("GIMBAL_TRACE=");
  if (!name) return;
  given = path = allocate(PATH_MAX + length(name) + 1);
  if (name[0] != '/' && KERNEL(getcwd, path, PATH_MAX) > 0)
    given = append(path + length(path), "/");
  append(given, name);
  int fd = open_trace(given);
  marked = KERNEL(fcntl, fd, F_GETSIG);
  trace = fd;
}

AT_START(__gimbal_start_trace, start)

static int descriptor(void) {
  int old = __atomic_load_n(&trace, __ATOMIC_RELAXED);
  if (KERNEL(fcntl, old, F_GETSIG) == marked) return old;
  // Of threads that do this at once, each keeps its descriptor open, since another may be using it.
  int fd = open_trace(path);
  __atomic_store_n(&trace, fd, __ATOMIC_RELAXED);
  return fd;
}

// Nothing is buffered, so the trace of a program that crashes is whole.
__attribute__((noinline)) static void record(uintptr_t pointer, const char* where) {
  char buffer[2 * sizeof pointer + 1], *digit = buffer + sizeof buffer - 1;
  *digit = 0;
  do *--digit = "0123456789abcdef"[pointer % 16];
  while (pointer /= 16);
  int error, tries = 3;
  do error = WRITE_LINE(descriptor(), "0x", digit, " ", where);
  while (error == EBADF && --tries);  // another thread has just closed it
  if (error) give_up(error);
}

HOOK void __gimbal_trace_pointer(void* pointer, const char* where) {
  if (__atomic_load_n(&trace, __ATOMIC_RELAXED) >= 0) record((uintptr_t)pointer, where);
}
