#include <cstdlib>
#include <cstring>

struct Name {
  char text[8];
  Name();
};

Name::Name() { std::strcpy(text, "abc"); } // want "'strcpy'"

template <bool copies> int fill(char *d, int n) {
  if constexpr (copies) std::strcat(d, "x"); // want "'strcat'"
  return noexcept(std::strcpy(d, "abc")) + sizeof(std::strcpy(d, "abc"));
}

int work(char *d, int n) {
  auto clear = [d] { std::strcpy(d, ""); }; // want "'strcpy'"
  clear();
  return fill<true>(d, n) + fill<false>(d, n) + std::abs(n); // want "'abs'"
}
