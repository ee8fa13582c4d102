// Each way in which a block can end in something that throws.
extern "C" int printf(const char *, ...);
extern "C" int _setjmp(void *) noexcept;

#define OPAQUE extern "C" __attribute__((noipa))
#define SHOW if (never) out = 0;

int out;
volatile int never;
long back[64];

OPAQUE int risky(int a) { if (a < 0) throw a; return 3 * a; }

OPAQUE int call(int a) { SHOW try { return risky(a) + 1; } catch (...) { return -1; } }
OPAQUE int only_throws(int a) { SHOW try { throw a; } catch (...) { return a + 1; } }
OPAQUE int shared_handler(int a) { SHOW try { if (a) throw 5; throw 6; } catch (...) { return 6 - a; } }
OPAQUE int load(int *p) { SHOW try { return *p + 1; } catch (...) { return -1; } }
OPAQUE int three_ways(int a)
{
    SHOW
    if (_setjmp(back))
        return 9;
    try { return risky(a) + 1; } catch (...) { return -2; }
}

#define RUN(call) { out = 0; int n = call; printf("%d%c ", n, out ? '+' : '-'); }

int main()
{
    int seven = 7;
    RUN(call(2)) RUN(call(-2)) RUN(only_throws(3)) RUN(shared_handler(1)) RUN(shared_handler(0))
    RUN(load(&seven)) RUN(three_ways(1)) RUN(three_ways(-1))
    printf("end\n");
}
