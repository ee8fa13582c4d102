#include <fcntl.h>
#include <string.h>

// Out of the program's way: it gets the descriptors that it would have got, and
// if it closes this one, the number is not soon given to a file of its own.
enum { HIGH_DESCRIPTOR = 512 };

static int trace = -1;

SLOW_PATH static void give_up(const char* path) {
  set_mode(OFF);  // strerror may call the program's malloc
  STOP(STATUS_BAD_SETTING, "cannot write GIMBAL_TRACE=", path ? path : "", ": ", strerror(errno));
}

SLOW_PATH static int start_tracing(void) {
  const char* path = setting("GIMBAL_TRACE=");
  if (!path) return 0;
  int saved = errno, none = -1;
  long flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_LARGEFILE;
  long fd = syscall(SYS_openat, (long)AT_FDCWD, path, flags, 0666L);
  if (fd < 0) give_up(path);
  long high = syscall(SYS_fcntl, fd, (long)F_DUPFD_CLOEXEC, (long)HIGH_DESCRIPTOR);
  if (high >= 0) syscall(SYS_close, fd), fd = high;
  if (!__atomic_compare_exchange_n(&trace, &none, fd, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    syscall(SYS_close, fd);
  errno = saved;
  set_mode(ON);
  return 1;
}

// Nothing is buffered, so the trace of a program that crashes is whole.
__attribute__((noinline)) static void record(uintptr_t pointer, const char* where) {
  if (!mode_is(ON) && !start_tracing()) return;
  char buffer[2 * sizeof pointer + 1], *digit = buffer + sizeof buffer - 1;
  *digit = 0;
  do *--digit = "0123456789abcdef"[pointer % 16];
  while (pointer /= 16);
  int saved = errno;
  if (!WRITE_LINE(trace, "0x", digit, " ", where)) give_up(setting("GIMBAL_TRACE="));
  errno = saved;
}

HOOK void __gimbal_trace_pointer(void* pointer, const char* where) {
  if (!mode_is(OFF)) record((uintptr_t)pointer, where);
}
