int declared(int);
template <void F(int)> void step(int n) { F(declared(n)); }
template <void F(int)> void each(int n) { step<F>(n); }
#define CASE void body()
