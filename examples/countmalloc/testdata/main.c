#include <stdio.h>
#include <stdlib.h>

extern size_t malloc_bytes;
void *make(size_t size);

static void *at_end;
__attribute__((destructor)) static void last(void) { at_end = malloc(1000); }

int main(void) {
	size_t before = malloc_bytes;
	free(malloc(10)); // GCC would drop this pair, and keep `before`
	size_t between = malloc_bytes;
	free(make(200));
	printf("%zu %zu %zu\n", before, between, malloc_bytes);
}
