#include <stdio.h>

namespace {
struct Base { int a; };
struct Empty {};
struct Derived : Base, Empty { char b; };
struct Shape {
  int w, h;
  int area() const { return w * h; } // want `this becomes \[i32 i32\]`
};

int* registered;
struct Tracked {
  int n;
  Tracked(int n) : n(n) { registered = &this->n; }
  Tracked(const Tracked& other) : n(other.n) {}
};

int reference(const int& n) { return n + 1; } // want `n becomes \[i32\]`
int derived(Derived d) { return d.a + d.b; } // want `d becomes \[i32 i8\]`
int indirect(Tracked t) { return t.n; } // want `t becomes \[i32\]`

int throws_after(const int* p) { // want `p becomes \[i32\]`
  if (*p > 1) throw 1;
  return 0;
}

void refuse(bool now) { if (now) throw 2; }
int throws_before(const int* p, bool now) { refuse(now); return *p; } // want "p stays"

Tracked make() { return Tracked(1); }
int built_in_place(const int* p) { ++*registered; return *p; } // want "p stays: memory may change"
}

int main() {
  Derived d;
  d.a = 1, d.b = 2;
  Tracked t = make();
  printf("%d\n", built_in_place(&t.n));
  printf("%d %d %d %d\n", Shape{2, 3}.area(), reference(4), derived(d), indirect(Tracked(t.n)));
  Tracked other(5);
  printf("%d\n", indirect(other));
  for (int n = 1; n < 3; n++) try {
      throws_after(&n), throws_before(nullptr, true);
    } catch (int e) {
      printf("%d\n", e);
    }
}
