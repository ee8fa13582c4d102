#include <stdarg.h>

struct pair { char tag; long value; };

static int hidden(int x, int *p __attribute__((unused))) { return x + 1; }
static int listed(int x) { return x + 2; }
static int aliased(int x) { return x + 3; }
int other_name(int) __attribute__((alias("aliased")));
__attribute__((used)) static int kept(int x) { return x + 4; }
__attribute__((noipa)) static int sealed(int x) { return x + 5; }
__attribute__((weak)) int replaceable(int x) { return x + 6; }
static int variadic(int n, ...) { return n; }
static int sized(int n) { char buffer[n]; buffer[0] = 1; return buffer[0]; }
__attribute__((noreturn)) static void stop(int status) { __builtin_exit(status); }

int (*const table[])(int) = {listed};
struct pair state = {'a', 7};

__attribute__((nonnull(1), access(write_only, 1, 2), alloc_size(2))) void *fill(char *to, int n, int from[static 4]);
__attribute__((ms_abi)) int foreign(int);
__attribute__((sysv_abi)) int native(int);
int declarations(int *p) { return !fill((char *)p, 1, p) + foreign(1) + native(2); }

int main(void) {
  int sum = hidden(1, 0) + hidden(2, 0) + table[0](3) + other_name(4) + sealed(5) + replaceable(6);
  stop(sum + variadic(1, 2) + sized(1) + state.value);
}
