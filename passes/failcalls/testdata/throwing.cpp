extern "C" int printf(const char*, ...);

struct Guard {
  ~Guard() { printf("cleaned up\n"); }
};

namespace store {
__attribute__((noipa)) bool save(int n) {
  if (n > 1) throw n;
  return true;
}
}  // namespace store

int main() {
  for (int n = 1; n < 3; n++) try {
      Guard guard;
      printf("saved: %d\n", store::save(n));
    } catch (int) {
      printf("threw\n");
    }
}
