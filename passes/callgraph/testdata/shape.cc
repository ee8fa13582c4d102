#include "shape.h"
static int hidden() { return 0; }
int leaf(int n) { return n; }
int leaf(double) { return 0; }
Shape::Shape(int n) : side(shared(n)) {}
int Shape::area() { return hidden(); }
