#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#define SUBJECT __attribute__((noipa, used))

SUBJECT void *return_address(void) { return 0; }
SUBJECT void *real_return_address(void) { return __builtin_return_address(0); }
SUBJECT void *frame_address(void) { return 0; }
SUBJECT long memory(char *to, char *from) { return 0; }
SUBJECT long bits(unsigned long n) { return 0; }
SUBJECT long trap_if(long n) { return n; }
SUBJECT long assume_small(long n) { return n; }
SUBJECT long add(long *counter) { return 0; }
SUBJECT long atomics(unsigned char *byte, int *word, char **pointer) { return 0; }
SUBJECT long assembly(long n, int *cell) { return 0; }
SUBJECT long through(long (*f)(char, double), void *untyped) { return 0; }

static long target(char c, double x) { return c + 2 * x; }
static sigjmp_buf trapped;
static void on_trap(int unused) { siglongjmp(trapped, 1); }
static long counter;
static void *count(void *unused) { for (int i = 0; i < 200000; i++) add(&counter); return 0; }
SUBJECT char *caller_of(void *(*f)(void)) { char *volatile result = f(); return result; }

int main(void) {
	if (!getenv("SHOW")) return 0;
	char to[16] = "...............", from[] = "abcdef", *below = frame_address();
	printf("%d %d\n", caller_of(return_address) == caller_of(real_return_address), (unsigned long)to - (unsigned long)below < 1024);
	long order = memory(to, from);
	printf("%s %d %lx\n", to, order < 0, bits(0x1200));

	signal(SIGILL, on_trap), signal(SIGTRAP, on_trap);
	if (!sigsetjmp(trapped, 1)) printf("%ld %ld ", trap_if(1), assume_small(2)), trap_if(13), printf("no ");
	printf("trap\n");

	pthread_t thread;
	pthread_create(&thread, 0, count, 0), count(0), pthread_join(thread, 0);
	unsigned char byte = 0xf0;
	int word = -5;
	char *pointer = from;
	long seen = atomics(&byte, &word, &pointer);
	printf("%ld %x %d %s %ld\n", counter, byte, word, pointer, seen);
	seen = assembly(20, &word);
	printf("%ld %d %ld\n", seen, word, through(target, target));
}
