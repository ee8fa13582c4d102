#include <stdio.h>

int global;

namespace {
void refuse(int n) { if (n) throw n; }

int before(int n, int& out) { refuse(n); out = 1; return 2; } // want "out is returned"
void after(int n, int& out) { out = 3; refuse(n); } // want "out stays: what follows the write"
void after_global(int n, int& out) { out = 4; refuse(n); } // want "out stays: what follows the write"
void uncaught(int n, int& out) { out = 5; refuse(n); } // want "out is returned"

int no_handler(int n) {
  int local = 0;
  uncaught(n, local);
  return local;
}
}

int main() {
  for (int n = 0; n < 2; n++) {
    int a = 0, b = 0, result = 0;
    try { result = before(n, a); } catch (int) {}
    try { after(n, b); } catch (int) {}
    try { after_global(n, global); } catch (int) {}
    printf("%d %d %d %d %d\n", result, a, b, global, no_handler(0));
  }
}
