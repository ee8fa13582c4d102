#include <stdlib.h>

static void* volatile kept[2];

// Takes `turns` back edges, then calls malloc once, and reports whether that failed.
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((noipa)) int
    PART(int turns) {
  for (volatile int i = 0; i < turns; i = i + 1) {}
  void* block = malloc(1);
  kept[turns & 1] = block;
  return !block;
}
