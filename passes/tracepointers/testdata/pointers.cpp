// Prints the addresses of its cells to ADDRESSES, for comparing with the trace.
extern "C" {
#include <stdio.h>
#include <stdlib.h>
}

#define KEEP __attribute__((noipa))

int cells[6];
int* volatile sink;
struct Guard {
  KEEP ~Guard() {}
};

KEEP void arithmetic(int* p) { sink = p + 1; }

KEEP void phi(bool which) {
  int* p = &cells[0];
  if (which) {
    p = &cells[2];
    asm volatile("");
  }
  sink = p;
}

__attribute__((noipa, no_instrument_function)) int* cell(int n) {
  if (n < 0) throw n;
  return &cells[n];
}

KEEP void throwing(int n) {
  Guard guard;
  sink = cell(n);
}

KEEP void assembly() {
  int* p;
  asm("" : "=r"(p) : "0"(&cells[4]));
  sink = p;
}

KEEP void load(int** from) { sink = *from; }

KEEP int no_pointers(int x) { return x * 3; }

KEEP void uninitialised(bool set) {
  int* p;
  if (set) p = &cells[0];
  asm volatile("");
  if (no_pointers(set)) sink = p;
}

__attribute__((no_instrument_function)) int main() {
  int* last = &cells[5];
  arithmetic(cells);
  phi(true);
  throwing(3);
  try {
    throwing(-1);
  } catch (int) {
    puts("caught");
  }
  assembly();
  load(&last);
  uninitialised(false);
  if (getenv("ADDRESSES"))
    for (int& c : cells) fprintf(stderr, "%p\n", (void*)&c);
}
