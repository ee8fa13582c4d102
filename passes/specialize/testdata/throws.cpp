#include <stdio.h>

struct Noisy {
  ~Noisy() { puts("gone"); }
};

static int attempt(int mode) { // want "for mode=0" "for mode=1" "for mode=2"
  Noisy guard;
  try {
    if (mode == 1) throw 1;
    if (mode == 2) throw "text";
  } catch (int n) {
    return n;
  }
  return 0;
}

int main() {
  try {
    printf("%d\n", attempt(0));
    printf("%d\n", attempt(1));
    printf("%d\n", attempt(2));
  } catch (const char* text) {
    puts(text);
  }
}
