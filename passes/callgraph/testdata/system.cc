#include <library.h>

void outside();
void visit(int) { outside(); }
void unreached() {}
// The name is the header's, but the function is not.
CASE { each<visit>(1); }

int main() {
  body();
  try { throw new int(declared(0)); } catch (int *p) { delete p; }
}
