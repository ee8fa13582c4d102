// The statics have the names of what the runtime calls, defines and keeps to itself.
int printf(const char*, ...);

#define OWN static __attribute__((noipa))
OWN int puts(int n) { return n + 1; }
OWN int write(int n) { return puts(n) + 10; }
OWN int greet(int n) { return write(n) + 100; }
static volatile int fflush = 1000, calls = 10000;

int main(void) { printf("%d\n", greet(fflush + calls)); }
