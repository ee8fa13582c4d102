struct Owner {
  int a, b;
  ~Owner();
  int second() { return b; }
  virtual int first();
};
struct Empty {};

void consume(Owner, char);
Owner produce(int);
void nothing(decltype(nullptr), Empty);
inline void bump(int* __restrict to, const int* __restrict from) { *to += *from; }
template <int N> constexpr bool fits() { return N <= 4; }
template <int N> void copy(const char* from) {
  char to[4];
  if (fits<N>()) __builtin_memcpy(to, from, N);
}

int right(Owner o, const char* s) {
  consume(o, 'c');
  reinterpret_cast<void (*)(Owner, unsigned char)>(consume)(produce(1), 1);
  reinterpret_cast<Owner (*)(unsigned)>(produce)(1);
  nothing(nullptr, {});
  int (*lambda)(int) = [](int x) { return x; };
  int (Owner::*member)() = &Owner::second;
  Owner* none = nullptr;
  delete none;
  copy<40>(s);
  return lambda(1) + (o.*member)() + o.first();
}

int wrong(Owner o, char* s) {
  reinterpret_cast<void (*)(Owner)>(consume)(o);  // want "wrong number"
  bump(&o.a, &o.a);                               // want "restrict"
  __builtin_memcpy(s, &o, 17);                    // want "has 16 bytes, but needs 17"
  Owner* none = nullptr;
  return none->second();  // want "Owner::second: argument 1 is null"
}
