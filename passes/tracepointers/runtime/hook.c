#include <fcntl.h>
#include <string.h>

// Out of the program's way: it gets the descriptors that it would have got, and
// if it closes this one, the number is not soon given to a file of its own.
enum { HIGH_DESCRIPTOR = 512 };

static int trace = -1;
static const char* path;

SLOW_PATH static void give_up(void) {
  trace = -1;  // strerror may call the program's malloc
  STOP(STATUS_BAD_SETTING, "cannot write GIMBAL_TRACE=", path, ": ", strerror(errno));
}

static void start(void) {
  if (!(path = setting("GIMBAL_TRACE="))) return;
  long flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_LARGEFILE;
  long fd = syscall(SYS_openat, (long)AT_FDCWD, path, flags, 0666L);
  if (fd < 0) give_up();
  long high = syscall(SYS_fcntl, fd, (long)F_DUPFD_CLOEXEC, (long)HIGH_DESCRIPTOR);
  if (high >= 0) syscall(SYS_close, fd), fd = high;
  trace = fd;
}

AT_START(__gimbal_start_trace, start)

// Nothing is buffered, so the trace of a program that crashes is whole.
__attribute__((noinline)) static void record(uintptr_t pointer, const char* where) {
  char buffer[2 * sizeof pointer + 1], *digit = buffer + sizeof buffer - 1;
  *digit = 0;
  do *--digit = "0123456789abcdef"[pointer % 16];
  while (pointer /= 16);
  int saved = errno;
  if (!WRITE_LINE(trace, "0x", digit, " ", where)) give_up();
  errno = saved;
}

HOOK void __gimbal_trace_pointer(void* pointer, const char* where) {
  if (trace >= 0) record((uintptr_t)pointer, where);
}
