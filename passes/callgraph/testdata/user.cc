#include "shape.h"
static int hidden() { return shared(0); }
int main() {
  Shape shape(2), *volatile any = &shape;
  return any->area() + hidden();
}
