#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define SUBJECT __attribute__((noipa, used))

struct record { char name[8]; double ratio; short numbers[2][2]; const char *text; void *self, *code; int *cell; struct record *next; };
struct packed { unsigned low : 3; int high : 7; union { long n; char c; } u; };
extern const long __start_entries[] __attribute__((weak)), __stop_entries[] __attribute__((weak));

SUBJECT struct record *record(void) { return 0; }
SUBJECT struct packed *packed(void) { return 0; }
SUBJECT char *aligned(void) { return 0; }
SUBJECT int *per_thread(void) { return 0; }
SUBJECT int *shared_a(void) { return 0; }
SUBJECT int *shared_b(void) { return 0; }
SUBJECT int *private_a(void) { return 0; }
SUBJECT int *private_b(void) { return 0; }
SUBJECT void entry_a(void) {}
SUBJECT void entry_b(void) {}
SUBJECT long section_size(void) { return 0; }

SUBJECT void note(const char *text, long n, char c) { if (getenv("SHOW")) printf("%s%ld%c ", text, n, c); }
__attribute__((constructor(200))) static void first(void) { note("own", 200, '+'); }
__attribute__((destructor(200))) static void last(void) { note("own", 200, '-'); }

static void *other_thread(void *unused) { return (void *)(intptr_t)*per_thread(); }

int main(void) {
	if (!getenv("SHOW")) return 0;
	struct record *r = record();
	printf("\n%s %g %d %d %d %d %s %d %d %d\n", r->name, r->ratio, r->numbers[0][0], r->numbers[0][1], r->numbers[1][0], r->numbers[1][1],
	       r->text, r->self == record && !r->code, *r->cell, r->next == r);
	printf("%d %d %ld\n", packed()->low, packed()->high, packed()->u.n);
	pthread_t thread;
	void *theirs;
	++*per_thread();
	pthread_create(&thread, 0, other_thread, 0);
	pthread_join(thread, &theirs);
	printf("%d %d %d\n", (int)((uintptr_t)aligned() % 4096), *per_thread(), (int)(intptr_t)theirs);
	printf("%d %d %d\n", shared_a() == shared_b(), *shared_a(), private_a() == private_b());
	entry_a(), entry_b();
	long sum = 0;
	for (const long *entry = __start_entries; entry < __stop_entries; entry++) sum += *entry;
	printf("%ld %ld\n", sum, section_size());
}
