// This stands in for a fuzzer, and prints what the hooks are given.
#include <stdint.h>
#include <stdio.h>

#define HOOK __attribute__((no_sanitize_coverage)) void

static uint8_t *counters;
static uintptr_t *pcs;
static long count, pc_count;

HOOK __sanitizer_cov_8bit_counters_init(uint8_t *start, uint8_t *end) { counters = start, count += end - start; }
HOOK __sanitizer_cov_pcs_init(uintptr_t *start, uintptr_t *end) { pcs = start, pc_count += (end - start) / 2; }
HOOK __sanitizer_cov_trace_cmp2(uint16_t a, uint16_t b) { printf("cmp2 %x %x\n", a, b); }
HOOK __sanitizer_cov_trace_const_cmp8(uint64_t a, uint64_t b) { printf("const_cmp8 %llx %llx\n", (long long)a, (long long)b); }
HOOK __sanitizer_cov_trace_pc_indir(void (*callee)(void)) { printf("indirect\n"), callee(); }
HOOK __sanitizer_cov_trace_switch(uint64_t value, uint64_t *cases) {
	printf("switch %llx:", (long long)value);
	for (uint64_t n = 0; n < cases[0] + 2; n++) printf(" %llx", (long long)cases[n]);
	printf("\n");
}

#define SUBJECT __attribute__((noipa))
volatile int sink;
SUBJECT void greet(void) { printf("hello\n"); }
SUBJECT void compare(short a, short b, long long c) { if (a == b) sink = 1; if (c == -3) sink = 2; }
SUBJECT void call(void (*f)(void)) { f(), sink = 0; }
SUBJECT void choose(int n) {
	switch (n) { case -2: sink += 1; break; case -1: sink *= 3; break; case 0: sink ^= 5; break; case 1: sink -= 7; break; case 2 ... 4: sink |= 9; }
}

// Each way through this takes other edges.
SUBJECT void paths(int a, int b, int c) {
	if (a) sink = 1;
	if (b) { if (c) sink = 2; else sink++; }
}

__attribute__((no_sanitize_coverage)) int main(void) {
	compare(-1, 2, 5), call(greet), choose(-1);
	uint64_t seen[8];
	int distinct = 0, inside = 1, entries = 0;
	for (int n = 0; n < 8; n++) {
		for (long k = 0; k < count; k++) counters[k] = 0;
		paths(n & 1, n & 2, n & 4);
		uint64_t set = 0;
		for (long k = 0; k < count; k++)
			if (counters[k]) set = set * 67 + k + 1, inside &= pcs[2 * k] - (uintptr_t)paths < 300;
		int known = 0;
		for (int k = 0; k < distinct; k++) known |= seen[k] == set;
		if (!known) seen[distinct++] = set;
	}
	for (long k = 0; k < pc_count; k++) entries += pcs[2 * k + 1];
	printf("%d paths, PCs %s, %d functions\n", distinct, inside && count == pc_count ? "match" : "differ", entries);
}
