#include <cstdlib>
#include <new>

void keep(void*);
struct Pooled {
  static void* operator new(std::size_t);
};
namespace arena {
void* malloc(std::size_t);
}

void library(int n) {
  keep(new int);         // want "^new$"
  keep(new char[n]);     // want "^new$"
  keep(std::malloc(n));  // want "^new$"
}

void others(void* place) {
  keep(new (place) int);
  keep(new Pooled);
  keep(arena::malloc(1));
}
