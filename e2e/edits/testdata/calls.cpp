#include <cstdio>
#include <cstdlib>
#include <setjmp.h>

#define SUBJECT __attribute__((noipa, used))

static bool show;
static jmp_buf out;
struct Guard { const char *name; ~Guard() { if (show) printf("~%s ", name); } };
struct Big { long a, b, c; };
struct Shape { virtual int sides(int n) { return n; } };
struct Square : Shape { int sides(int n) override { return 4 * n; } };

extern "C" {
SUBJECT int check(int n) { if (show && n < 0) throw n; return n + 100; }
SUBJECT void fail(int n) { throw n; }
SUBJECT void leave(int n) { longjmp(out, n); }
SUBJECT int work(int n) { if (n == 999) throw n; return n; }
SUBJECT int calm(int n) noexcept { return n; }
SUBJECT Big big(Big b, char c) { return {b.a + c, b.b, b.c}; }
SUBJECT Big other_big(Big b, char c) { return {b.c, b.b, b.a - c}; }
SUBJECT int other_sides(Shape *, int n) { return -n; }
SUBJECT void show_target(void *target) { printf("%d ", ((int (*)(Shape *, int))target)(nullptr, 5)); }
}

SUBJECT int caught(int n) { int stage = 1; try { Guard g{"caught"}; if (n > 5) stage = 2; work(stage); stage = 3; return work(n); } catch (int) { return -stage; } }
SUBJECT int unwound(int n) { Guard g{"unwound"}; return work(n); }
SUBJECT int at_entry(int n) { return work(n) + 1; }
SUBJECT int failing(int n) { try { Guard g{"failing"}; return work(n); } catch (int thrown) { return 2 * thrown; } }
SUBJECT int leaving(int n) { return work(n) + 1; }
SUBJECT int replaced(int n) { try { Guard g{"replaced"}; return work(n); } catch (int) { return 0; } }
SUBJECT int to_pointer(int n, int (*)(int)) { return calm(n) + 1; }
SUBJECT long structs() { return big({1, 2, 3}, 10).c; }
SUBJECT int is_virtual(Shape *s) { return s->sides(2) + 1; }

template <typename F> void attempt(F f) { try { printf("%d\n", f()); } catch (int n) { printf("threw %d\n", n); } }

int main() {
	if (!(show = getenv("SHOW"))) return 0;
	attempt([] { return caught(1); }), attempt([] { return caught(-1); });
	attempt([] { return unwound(-2); }), attempt([] { return at_entry(-3); });
	attempt([] { return failing(4); }), attempt([] { return failing(-4); });
	if (int n = setjmp(out)) printf("left %d\n", n); else leaving(6);
	attempt([] { return replaced(7); }), attempt([] { return replaced(-7); });
	Square square;
	printf("%d %ld ", to_pointer(8, check), structs());
	printf("%d\n", is_virtual(&square));
}
