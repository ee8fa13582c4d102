package ulimit

// With cgo, which the package net brings in by default, the GNU C library reserves a
// heap of 64 MiB for each of Go's threads, and under GCC a stack as large. The first
// threads start before any Go code of ours, so only C can make them smaller.

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

#ifdef __GLIBC__
__attribute__((constructor)) static void make_threads_small(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  mallopt(M_ARENA_MAX, 1);
  pthread_attr_t thread;
  pthread_attr_init(&thread);
  pthread_attr_setstacksize(&thread, 1 << 20);
  pthread_setattr_default_np(&thread);
}
#endif
*/
import "C"
