#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

jmp_buf back;

extern "C" [[gnu::noipa]] void mark(const char *name) noexcept {
  if (getenv("SHOW")) puts(name);
}

[[gnu::noipa]] void may_throw(int n) {
  if (n == 1) throw n;
}

[[gnu::noipa, noreturn]] void never_returns() { longjmp(back, 1); }

[[gnu::noipa]] void attempt(int n) {
  try {
    may_throw(n);
  } catch (int) {
  }
}

int main() {
  for (int n = 0; n < 3; n++) attempt(n);
  if (!setjmp(back)) never_returns();
}
