#include <stdio.h>
#include <unistd.h>

__attribute__((noipa)) static void spin(int turns) {
  static volatile int done;
again:
  if (done++ < turns) goto again;
}

__attribute__((noipa)) static void skip(const char* text) { puts(text + 1); }

int main(void) {
  spin(2);
  skip("abc");
  printf("%d\n", getpid() > 0);
}
