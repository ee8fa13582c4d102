struct Big { long a[4]; };
void use(void *);

int some(int used, int unused, int replaced) { replaced = used; return replaced; } // want `^some\(used: \w+, unused: \w+ \(never read\), replaced: \w+ \(never read\)\)`
void cast(int a) { (void)a; } // want `a: rdi \(never read\)`
int sized(int a) { return sizeof a; } // want `a: rdi \(never read\)`
void written(struct Big a, int i) { a.a[i] = 1; } // want `a: stack\+0 \(never read\), i: rdi\)`

int sometimes(int a, int b) { if (b) a = 1; return a; }
void through(int *p) { *p = 1; }
void called(void (*f)(void)) { f(); }
void escapes(int a) { use(&a); }
long loaded(struct Big a) { return a.a[1]; }
struct Big returned(struct Big a) { return a; }
void in_asm(int a) { __asm__("" : : "m"(a)); }
int captured(int a) { int inner(void) { return a; } return inner(); }
float real(_Complex float a) { return __real__ a; }
__attribute__((naked)) void naked(int a) { __asm__("ret"); }
