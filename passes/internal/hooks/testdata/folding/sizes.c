// What _FORTIFY_SOURCE knows of these objects, it must know under the built-in hooks.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct view { char *start; };
static inline __attribute__((always_inline)) char *start_of(const struct view *v) { char *const *p = &v->start; return *p; }

int main(int argc, char **argv) {
  char local[10], *one = malloc(20), *many = calloc(5, 6);
  if (!one || !many) return 3;
  struct view v = {local};
  for (int i = 1; i < argc; i++) puts(argv[i]);
  char *start = start_of(&v);
  printf("%zu %zu %zu\n", __builtin_object_size(start, 0), __builtin_object_size(one, 0), __builtin_object_size(many, 2));
  if (argc > 1) strcpy(one, argv[1]), puts(one);
  free(one);
  free(many);
}
