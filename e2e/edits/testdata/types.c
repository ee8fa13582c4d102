// This is C and C++ alike. Each function's name is the mangled name of its type, after an "is_".
#include <stddef.h>
struct node { int n; };
typedef struct { int n; } anonymous;
typedef anonymous alias;
enum color { RED };
typedef float four __attribute__((vector_size(16)));
typedef struct { int n; } *handle;
typedef unsigned long long __attribute__((aligned(1), may_alias)) unaligned;

const int is_FiPUt_PyPA_iE(handle h, unaligned *p, int (*none)[0]) { return 0; }
long is_FllE(long n) { return n; }
long long is_FxxE(const long long n) { return n; }
size_t is_FmcahE(char a, signed char b, unsigned char c) { return 0; }
void is_FvvE(void) {}
int is_FiPKczE(const char *format, ...) { return 0; }
void is_FvP4nodeS0_PKS_E(struct node *a, struct node *b, const struct node *c) {}
void is_FvP9anonymous5colorE(alias *a, enum color c) {}
void is_FvPFiPvES_PA3_dE(int (*f)(void *), void *p, double (*rows)[3]) {}
void is_FvDv4_fePVjCdE(four v, long double x, volatile unsigned *p, _Complex double z) {}
