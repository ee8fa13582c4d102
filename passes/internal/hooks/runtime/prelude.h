// A hook may run before main, in a signal handler, or inside the program's own
// malloc, getenv or write, which are instrumented too. So it takes no lock of its
// own, and talks to the kernel rather than to the C library.
#if !__STDC_HOSTED__
#error the built-in hook needs Linux and a C library
#endif
#define _GNU_SOURCE
#include <errno.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __aarch64__
#pragma GCC target("no-outline-atomics")  // those are libgcc's
#endif

// Hidden, so that a library exports nothing new and calls need no PLT. A hook has no
// buffer, and may run before the stack protector's guard exists.
#define HOOK __attribute__((weak, visibility("hidden"), no_stack_protector))
#define SLOW_PATH __attribute__((noinline, cold))

enum { STDERR = 2, STATUS_BAD_SETTING = 125, MAX_PARTS = 10 };

// Returns a system call's result, or its error negated, and leaves errno alone.
// A program may well have a function of its own called `syscall`.
static long kernel(long number, long a, long b, long c, long d, long e) {
#if defined __x86_64__ && defined __LP64__
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return number;
#elif defined __i386__
  __asm__ volatile("push %%ebp\n\txor %%ebp, %%ebp\n\tint $0x80\n\tpop %%ebp"
                   : "+a"(number)
                   : "b"(a), "c"(b), "d"(c), "S"(d), "D"(e)
                   : "memory", "cc");
  return number;
#elif defined __aarch64__
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
  register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e;
  register long x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return x0;
#else
  int saved = errno;
  long result = syscall(number, a, b, c, d, e, 0L);
  if (result == -1) result = -errno;
  errno = saved;
  return result;
#endif
}

#define KERNEL_(number, a, b, c, d, e, ...) \
  kernel(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
#define KERNEL(name, ...) KERNEL_(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0)

// Hooks do nothing until a constructor has read their variable. Before that, as in what
// an ifunc resolver calls, even errno may not exist. Every object has the constructor,
// but all call the one `start` that the linker chose along with the hook.
#pragma GCC diagnostic ignored "-Wprio-ctor-dtor"
#define AT_START(name, start) \
  HOOK void name(void) {      \
    static int started;       \
    if (!started++) start();  \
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

static size_t length(const char* text) {
  const char* end = text;
  for (; *end; end++) __asm__("" : "+r"(end));  // or GCC would call strlen
  return end - text;
}

// Copies a string, and returns its new end.
static char* append(char* to, const char* text) {
  for (; (*to = *text); to++, text++) __asm__("" : "+r"(to));
  return to;
}

// Writes the strings up to a null one, in one piece so that threads' lines don't mix.
// Returns 0, or an error number.
static int write_parts(int fd, const char* const* parts) {
  struct iovec pieces[MAX_PARTS];
  long count = 0, total = 0, written;
  for (; parts[count]; total += pieces[count++].iov_len)
    pieces[count] = (struct iovec){(void*)parts[count], length(parts[count])};
  do written = KERNEL(writev, fd, pieces, count);
  while (written == -EINTR);
  return written < 0 ? -written : written < total ? ENOSPC : 0;
}

#define WRITE_LINE(fd, ...) write_parts(fd, (const char* const[]){__VA_ARGS__, "\n", 0})
#define SAY(...) WRITE_LINE(STDERR, "gimbal: ", __VA_ARGS__)
#define STOP(status, ...) (SAY(__VA_ARGS__), KERNEL(exit_group, status), __builtin_unreachable())

// Returns zeroed memory, which outlives any library.
static void* allocate(size_t size) {
#ifdef SYS_mmap2
  long memory = KERNEL(mmap2, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
#else
  long memory = KERNEL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
#endif
  if (memory < 0 && memory > -4096) STOP(STATUS_BAD_SETTING, "no memory for a hook");
  return (void*)memory;
}
