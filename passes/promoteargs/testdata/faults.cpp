#include <signal.h>
#include <stdio.h>

struct Point { int x, y; };
Point* volatile nowhere;

static int sum(Point p) { // want "p stays: a caller may catch a fault"
  if (p.x < 0) throw 1;
  return p.x + p.y;
}

void on_fault(int) { throw 2; }

int main() {
  signal(SIGSEGV, on_fault);
  try {
    return sum(*nowhere);
  } catch (int e) {
    printf("%d\n", e);
  }
}
