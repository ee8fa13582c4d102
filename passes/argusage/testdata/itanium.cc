// The Itanium C++ ABI (3.1) on x86-64: a class that is not trivial for calls goes by address.
struct Empty {};
struct Plain { long a; double b; };
struct Derived : Empty { float f; };
struct Destroyed { int n; ~Destroyed(); };
struct Copied { int n; Copied(const Copied&); };
struct Object {
  Destroyed make(int a);
  static int free(int a);
};
Destroyed get();

Destroyed Object::make(int a) { return get(); } // Object::make(this: rsi, a: rdx) -> [rdi]
int Object::free(int a) { return 0; } // Object::free(a: rdi) -> rax
Plain classes(Destroyed a, Copied b, Plain c, Derived d, Plain& e) { return {}; } // classes(a: [rdi], b: [rsi], c: rdx:xmm0, d: xmm1, e: rcx) -> rax:xmm0
Empty empties(Empty a, int b, int, int d, int e, int f, int g, Empty h, int i, Copied j) { return {}; } // empties(a: nowhere, b: rdi, #3: rsi, d: rdx, e: rcx, f: r8, g: r9, h: nowhere, i: stack+0, j: [stack+8]) -> nowhere
void members(int Plain::*a, void (Object::*b)(), decltype(nullptr) c) {} // members(a: rdi, b: rsi:rdx, c: rcx) -> void
