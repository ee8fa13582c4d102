struct big { long words[40]; };
__thread long each_thread;
void other(void);

long held(long n, double x, struct big *to, struct big *from) {
  other();
  long quotient = 100 / n + each_thread;
  *to = *from;
  register long in __asm__("rdi") = n;
  register long out __asm__("rsi");
  __asm__("mov %1, %0" : "=r"(out) : "r"(in));
  return out + quotient;
}

// The source counts on the call to leave the register alone.
long sloppy(long n) {
  register long kept __asm__("rbx") = n;
  other();
  return kept;
}
