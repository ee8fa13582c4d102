// What Arm's AAPCS64 (6.8) requires.
#define R(type) { static type r; return r; }
typedef struct { long a; double b; } LD;
typedef struct { float a, b, c; } FFF;
typedef struct { long a, b, c; } Big;

int ints(int a, __int128 b, LD c, long d, LD e, char f) R(int) // ints(a: x0, b: x2:x3, c: x4:x5, d: x6, e: stack+0, f: stack+16) -> x0
FFF floats(FFF a, long double b, _Complex double c, FFF d, float e) R(FFF) // floats(a: v0:v1:v2, b: v3, c: v4:v5, d: stack+0, e: stack+16) -> v0:v1:v2
Big big(Big a, int b) R(Big) // big(a: [x0], b: x1) -> [x8]
