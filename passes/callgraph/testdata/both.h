int even(int), odd(int), hook(void), other_name(void);
void abort(void);
inline int twice(int n) { return __builtin_expect(n, 0) * 2; }
