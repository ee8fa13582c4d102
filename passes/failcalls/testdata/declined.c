void nothing(void);
double real(void);
_Noreturn int stop(void);
__attribute__((returns_nonnull)) void* always(void);
__attribute__((returns_twice)) int twice(void);
unsigned char narrow(void);

void calls(void) {
  nothing();  // want "'nothing' will never be made to fail: it returns no pointer or integer"
  real();     // want "it returns no pointer or integer"
  always();   // want "GCC assumes that its result is not null"
  narrow();   // want "the value does not fit its result"
  stop();     // want "it never returns"
}

int jumps(void) {
  return twice();  // want "it returns twice"
}
