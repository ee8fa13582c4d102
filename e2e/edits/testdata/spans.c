#include <stdio.h>
#include <stdlib.h>

struct flags { char before[4]; unsigned a : 3, b : 7, c : 14; _Complex float z; };
static struct flags f;

__attribute__((noipa)) void touched(char *start, long bytes) { if (getenv("SHOW")) printf("%d+%ld ", (int)(start - (char *)&f), bytes); }
__attribute__((noipa)) void sized(long bytes) { if (getenv("SHOW")) printf("array of %ld", bytes); }

__attribute__((noipa)) int accesses(struct flags *p, int n) {
	p->b = n;
	p->c = n;
	__imag__ p->z = 1;
	p->before[n] = 1;
	return p->a;
}

__attribute__((noipa)) int arrays(int n) {
	volatile short variable[n];
	volatile char *own = __builtin_alloca(n);
	return variable[0] = *own = 0;
}

int main(void) { return accesses(&f, 2) + arrays(6); }
