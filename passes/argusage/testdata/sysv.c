// What the System V x86-64 psABI (3.2.3) and Microsoft's x64 convention require, from their rules.
// A parameter is read only in reads.c, so the test leaves "(never read)" out of these.
#define R(type) { static type r; return r; }
#define PACKED __attribute__((packed))
typedef float v2 __attribute__((vector_size(8)));
typedef float v4 __attribute__((vector_size(16)));
typedef float v8 __attribute__((vector_size(32)));
typedef struct { long a, b; } LL;
typedef struct { double a, b; } DD;
typedef struct { long a; double b; } LD;
typedef struct { double a; int b; } DI;
typedef struct { float a; int b; } FI;
typedef struct { float a, b, c; } FFF;
typedef struct { char a[3]; } C3;
typedef struct { char a[9]; } C9;
typedef struct { struct { float x[2]; } a; struct { short s; struct { float f; } t; } b; } Nested;
typedef union { double d; long l; } U;
typedef struct { unsigned a : 3; float f; double d; } Bits;
typedef struct PACKED { char c; long l; } Unaligned;
typedef struct { long a, b, c; } Big;
typedef struct { char a[17]; } C17;
typedef struct { long double x; } X87;
typedef struct { v4 v; } V4;
typedef struct { } Empty;
typedef struct { _Alignas(32) long a; } Over;
typedef union __attribute__((transparent_union)) { int *i; long *l; } Transparent;

void none(void) {} // none() -> void
char ints(char a, short b, int c, long d, _Bool e, void *f, char g, long h) R(char) // ints(a: rdi, b: rsi, c: rdx, d: rcx, e: r8, f: r9, g: stack+0, h: stack+8) -> rax
float floats(float a, double b, float c, double d, double e, double f, double g, double h, float i, double j, int k) R(float) // floats(a: xmm0, b: xmm1, c: xmm2, d: xmm3, e: xmm4, f: xmm5, g: xmm6, h: xmm7, i: stack+0, j: stack+8, k: rdi) -> xmm0
LL ll(LL a, LL b, LL c, LL d) R(LL) // ll(a: rdi:rsi, b: rdx:rcx, c: r8:r9, d: stack+0) -> rax:rdx
DD dd(DD a, FFF b) R(DD) // dd(a: xmm0:xmm1, b: xmm2:xmm3) -> xmm0:xmm1
LD ld(LD a, DI b, FI c) R(LD) // ld(a: rdi:xmm0, b: xmm1:rsi, c: rdx) -> rax:xmm0
DI di(Nested a, U b, Bits c, Transparent d) R(DI) // di(a: xmm0:rdi, b: rsi, c: rdx:xmm1, d: rcx) -> xmm0:rax
C9 odd(C3 a, C9 b, Unaligned c, int d) R(C9) // odd(a: rdi, b: rsi:rdx, c: stack+0, d: rcx) -> rax:rdx
void unsplit(int a, int b, int c, int d, int e, LL f, int g, LD h, double i) {} // unsplit(a: rdi, b: rsi, c: rdx, d: rcx, e: r8, f: stack+0, g: r9, h: stack+16, i: xmm0) -> void
Big big(Big a, int b, C17 c, Big d) R(Big) // big(a: stack+0, b: rsi, c: stack+24, d: stack+48) -> [rdi]
Unaligned hidden(int a, int b, int c, int d, int e, int f) R(Unaligned) // hidden(a: rsi, b: rdx, c: rcx, d: r8, e: r9, f: stack+0) -> [rdi]
long double x87(Big a, long double b, X87 c, double d) R(long double) // x87(a: stack+0, b: stack+32, c: stack+48, d: xmm0) -> st0
X87 x87struct(void) R(X87) // x87struct() -> st0
_Complex float cf(_Complex float a, _Complex int b) R(_Complex float) // cf(a: xmm0, b: rdi) -> xmm0
_Complex double cd(_Complex double a) R(_Complex double) // cd(a: xmm0:xmm1) -> xmm0:xmm1
_Complex long double cl(_Complex long double a, long double b) R(_Complex long double) // cl(a: stack+0, b: stack+32) -> st0:st1
__int128 wide(int a, __int128 b, __int128 c, __int128 d, int e, int f, __int128 g) R(__int128) // wide(a: rdi, b: rsi:rdx, c: rcx:r8, d: stack+0, e: r9, f: stack+16, g: stack+32) -> rax:rdx
__float128 quad(__float128 a, _Decimal64 b) R(__float128) // quad(a: xmm0, b: xmm1) -> xmm0
v4 vectors(v2 a, v4 b, V4 c) R(v4) // vectors(a: xmm0, b: xmm1, c: xmm2) -> xmm0
v8 no_avx(Big a, v8 b) R(v8) // no_avx(a: stack+0, b: stack+32) -> [rdi]
__attribute__((target("avx"))) void avx(v8 a, double b) {} // avx(a: ymm0, b: xmm1) -> void
void over(Big a, Over b) {} // over(a: stack+0, b: stack+32) -> void
Empty empty(Empty a, int b) R(Empty) // empty(a: nowhere, b: rdi) -> nowhere
int variadic(double a, const char *b, ...) R(int) // variadic(a: xmm0, b: rdi, ...) -> rax

#define MS __attribute__((ms_abi))
MS double ms(int a, double b, FI c, LL d, int e, float f, C3 g) R(double) // ms(a: rcx, b: xmm1, c: r8, d: [r9], e: stack+32, f: stack+40, g: [stack+48]) -> xmm0
MS LL ms_hidden(float a, v4 b, long c, long d) R(LL) // ms_hidden(a: xmm1, b: [r8], c: r9, d: stack+32) -> [rcx]

// These draw notes on old ABIs from GCC, but only if it emits them.
typedef struct { _Complex float c; float f; } Complex;
typedef struct { int n; char rest[]; } Flexible;
static inline __attribute__((always_inline)) int inlined(Complex a, Flexible b, v8 c) { return b.n; } // inlined(a: xmm0:xmm1, b: rdi, c: stack+0) -> rax
int inlines(void) { return inlined((Complex){0}, (Flexible){0}, (v8){0}); } // inlines() -> rax

__attribute__((interrupt, target("general-regs-only"))) void handler(void *frame) {} // handler(frame: unknown) -> void
