struct Owner {
  int n;
  ~Owner();
};

static void references(int& a, int& b) { a += b; }  // want "each other: a and b" "a global: a, b"
static void shared(int* a, int* b) { *a += *b; }    // want "a global: a, b"
static void by_value(Owner o, int* p) { *p = o.n; } // want "a global: p$"

void calls(Owner o) {
  int x, *heap = new int[2];
  references(x, *new int);
  shared(heap, heap + 1);
  by_value(o, &x);
}
