// These hand out memory that the unit also knows by name, so none is an allocator.
#include <cstdlib>

char pool[64];
extern "C" void* malloc(std::size_t) noexcept { return pool; }
__attribute__((weak)) void* operator new(std::size_t) { return pool; }

void keep(void*);

void own() {
  keep(malloc(1));
  keep(new int);
}
