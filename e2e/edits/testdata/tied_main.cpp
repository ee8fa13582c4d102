#include <cstdio>
#include <cstdlib>
#include "inline.h"

struct entry { const char *name; char *function, *block; };
extern const entry __start_tied[] __attribute__((weak)), __stop_tied[] __attribute__((weak));
int other(int n);

int main(int argc, char **) {
	for (const entry *e = __start_tied; getenv("SHOW") && e < __stop_tied; e++)
		printf("%s%s\n", e->name, !e->block || (e->block >= e->function && e->block < e->function + 100) ? "" : " has a block outside it");
	return other(argc) + in_both(argc) - 1;
}
