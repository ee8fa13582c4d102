#include <cstdio>
#include <cstdlib>

typedef struct { int n; } request;
typedef long number;
extern "C" void *handlers[];

__attribute__((nocfi)) static long unchecked(int n) { return ((long (*)(long))handlers[n])(1); }

int main(int argc, char **) {
	request r = {7};
	int (*volatile outside)(int) = abs;
	printf("%d %d %ld\n", ((int (*)(const request *))handlers[2])(&r), outside(-4), unchecked(1));
	fflush(stdout);
	// With an argument this goes to thrice, which differs only in that it takes a long long.
	printf("%ld\n", ((number(*)(number))handlers[argc - 1])(5));
}
