int risky(int);
[[noreturn]] void fail();

int guarded(int n) {
  try {
    n = risky(n);
    if (n < 0) fail();
  } catch (int code) {
    return code;
  }
  return n;
}
