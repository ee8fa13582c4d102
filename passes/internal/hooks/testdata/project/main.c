// With an argument, it runs each part in a thread of its own.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#define EXEMPT __attribute__((no_instrument_function))

enum { PARTS = 4, TURNS = 100000 };
typedef int part(int turns);
part object, archive, shared, plugin;

EXEMPT static void* run(void* which) {
  errno = EDOM;
  int failed = ((part*)which)(TURNS);
  return failed ? "failed" : errno == EDOM ? "ok" : "errno changed";
}

EXEMPT int main(int argc, char** argv) {
  (void)argv;
#ifdef STATIC
  part* parts[PARTS] = {object, archive, shared, plugin};
#else
  part* parts[PARTS] = {object, archive, shared, dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin")};
#endif
  pthread_t threads[PARTS];
  for (int i = 0; argc > 1 && i < PARTS; i++) pthread_create(&threads[i], 0, run, parts[i]);
  for (int i = 0; i < PARTS; i++) {
    void* outcome;
    if (argc > 1)
      pthread_join(threads[i], &outcome);
    else
      outcome = run(parts[i]);
    puts(outcome);
  }
}
