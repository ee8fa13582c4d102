// Starts a unit of many Csmith programs, each with its symbols renamed.
#include <csmith.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

// Csmith's own checksum, inlined for each variable, would take most of the compile time.
// GCC sees no body for this one, so fail-calls takes it for a library's function.
__attribute__((used, noipa)) uint32_t mix_body(uint32_t sum, uint64_t value) {
  value = (value ^ sum) * 0x9e3779b97f4a7c15u;
  return (value ^ value >> 32) + sum * 31;
}
uint32_t mix(uint32_t sum, uint64_t value) __asm__("mix_body");
#define transparent_crc(value, name, verbose) (crc32_context = mix(crc32_context, value))
#define crc32_gentab()

// Prints a line for one program, which runs in a process of its own. The limit is
// on CPU time, so that a busy machine makes no difference.
static void run(int seed, int (*program)(void)) {
  printf("seed %d: ", seed);
  fflush(stdout);
  if (fork() == 0) {
    struct itimerval limit = {.it_value = {CPU_LIMIT_MS / 1000, CPU_LIMIT_MS % 1000 * 1000}};
    setitimer(ITIMER_PROF, &limit, 0);
    int status = program();
    fflush(stdout);
    _exit(status);
  }
  int status = -1;
  wait(&status);
  if (status) printf("wait status %d\n", status);
}
