// This needs no header and no library, so it serves freestanding code too.
typedef __SIZE_TYPE__ size_t;
typedef __UINTPTR_TYPE__ uintptr_t;

enum { LINE = 64, EACH_END = 8 * LINE };

static void fetch(uintptr_t first, size_t size) {
  size_t lines = (first % LINE + size + LINE - 1) / LINE;
  for (; lines--; first += LINE) __builtin_prefetch((const void*)first);
}

// Fetching all of a long range would only push its start out of the cache again. The
// loop begins at one end or the other, and from there the processor follows it.
__attribute__((weak, visibility("hidden"))) void __gimbal_burst_load(const void* address,
                                                                     size_t size) {
  uintptr_t first = (uintptr_t)address;
  if (size <= 2 * EACH_END) {
    fetch(first, size);
  } else {
    fetch(first, EACH_END);
    fetch(first + size - EACH_END, EACH_END);
  }
}
