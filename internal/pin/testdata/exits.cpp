// A pass adds to each subject a call of the function that its name ends in.
#include <setjmp.h>
extern "C" int printf(const char *, ...);

#define OPAQUE __attribute__((noipa))

int out, here;
volatile int never;
void *volatile sink;
jmp_buf back;
struct Guard { ~Guard() { printf("~"); } };

OPAQUE int check(int a) { if (a < 0) throw a; return a; }
OPAQUE __attribute__((noreturn)) void raise(int a) { throw a; }
OPAQUE __attribute__((noreturn)) void leave(int a) noexcept { longjmp(back, a); }
OPAQUE int work(int a) { if (a > 99) throw a; return a + 1; }

#define SUBJECT(name, callee, body) extern "C" OPAQUE int subject_##name##_##callee(int a, int b) { \
	if (never) { out = a; never = b; sink = (void *)callee; } body; }
#define GUARDED Guard g; if (b) here = 1; return work(a)

SUBJECT(caught, check, int code = 0; try { if (b) here = 1; return work(a); } catch (int n) { printf("~"); return n + code; })
SUBJECT(guarded, check, GUARDED)
SUBJECT(entry, check, return work(a))
SUBJECT(guarded, raise, GUARDED)
SUBJECT(entry, leave, return work(a))

void show(int (*subject)(int, int), int a, int b = 1) {
	int result;
	try { result = subject(a, b); } catch (int n) { result = n; }
	printf("%d:%d ", out, result);
	out = 0;
}

int main() {
	show(subject_caught_check, 1), show(subject_caught_check, -2);
	show(subject_guarded_check, -3), show(subject_guarded_check, 2);
	show(subject_entry_check, -4);
	show(subject_guarded_raise, -1), show(subject_guarded_raise, 4, 0);
	if (int n = setjmp(back)) printf("left %d\n", n); else subject_entry_leave(6, 0);
}
