// Each function reads a local that it has not set in this life, and leaves something in it for the next.
#include <stdio.h>

#define OPAQUE __attribute__((noipa))
#ifdef __aarch64__
#define JUMP "b %l0"
#else
#define JUMP "jmp %l0"
#endif

OPAQUE int swap(volatile int *p, int n) { int old = *p; *p = n; return old; }
OPAQUE void dirty(void) { volatile int junk[256]; for (int i = 0; i < 256; i++) junk[i] = 9; }

OPAQUE int once(void) { struct { char c; int n[3]; } s; return swap(&s.n[2], 1); }
OPAQUE int each_turn(int n) { int sum = 0; while (n--) { int a[2]; sum += swap(&a[1], 5); } return sum; }
OPAQUE int in_register(int n) { int sum = 0; for (int i = 0; i < n; i++) { int x; if (i == 0) x = 7; sum += x; } return sum; }
OPAQUE int endless(int n) { int sum = 0; for (;;) { int x; if (n == 3) x = 7; sum += x; if (--n == 0) return sum; } }
OPAQUE int by_goto(int n) { int sum = 0; again: { volatile int x; sum += swap(&x, 5); if (--n) goto again; } return sum; }
OPAQUE int past_switch(int n) { switch (n) { int x; case 1: return swap(&x, 1); case 2: x = 2; case 3: return swap(&x, 1); } return -1; }
OPAQUE int into_scope(int n) { if (n) goto inside; { int x = 4; inside: return swap(&x, 1); } }
OPAQUE int variable(int n) { int sum = 0; for (int i = 0; i < 3; i++) { int a[n]; sum += swap(&a[n - 1], 5); } return sum; }

OPAQUE int by_asm(int n) { int sum = 0; again: { int x; if (n == 3) x = 7; sum += x; if (--n) asm goto(JUMP :::: again); } return sum; }

// These must keep their values from turn to turn.
OPAQUE int inner_loop(int n) { { int x; for (;;) { x += 2; if (--n == 0) return x; } } }
OPAQUE int both(int n) { int sum = 0; for (;;) { int x; do x += 1; while (x < 3); sum += x; if (--n == 0) return sum; } }
OPAQUE int within(int n) { { int x; again: swap(&x, x + 1); if (--n) goto again; return x; } }

int main(void) {
#define SHOW(call) dirty(), printf(#call " %d\n", call);
	SHOW(once()) SHOW(each_turn(3)) SHOW(in_register(3)) SHOW(endless(3)) SHOW(by_goto(3))
	SHOW(past_switch(1)) SHOW(past_switch(2)) SHOW(past_switch(3)) SHOW(into_scope(0)) SHOW(into_scope(1)) SHOW(variable(8)) SHOW(by_asm(3))
	SHOW(inner_loop(3)) SHOW(both(2)) SHOW(within(3))
}
