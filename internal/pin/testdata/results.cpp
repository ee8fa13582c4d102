// Each function's name says what a pass is to do with it; result_test.go has the edits.
extern "C" int printf(const char *, ...);

#define OPAQUE __attribute__((noipa))

struct wide { long a, b, c, d; };
struct pair { int low, high; };

int out, cells[4], cleanups, done;
volatile int never;
wide kept, spare;
pair both;
void *volatile sink;

OPAQUE int twice(int a) noexcept { return 2 * a; }
OPAQUE void nothing(int) noexcept {}
OPAQUE int risky(int a) { if (a < 0) throw a; return 3 * a; }
// It would read what it has just written, if it built its result in kept.
OPAQUE wide rotated(int) noexcept { wide w; w.a = kept.d; never = 0; w.b = *(volatile long *)&kept.a; w.c = w.d = 0; return w; }

// SHOW lets the pass see the values to build on, and the store to done marks the end.
#define SHOW if (never) { out = a; never = b; sink = (void *)twice; cells[b] = a; both.high = a; spare = kept; }
#define SUBJECT(name, body) extern "C" OPAQUE void name(int a, int b) { int x = never; SHOW; never = x; body; if (!never) done = 1; }
#define GUARDED(call) try { call; } catch (int) { cleanups++; }

SUBJECT(old_to_name, twice(a))
SUBJECT(old_to_global, twice(a))
SUBJECT(old_to_element, twice(a))
SUBJECT(old_to_member, twice(2))
SUBJECT(old_to_local, twice(a))
SUBJECT(old_to_struct, rotated(a))
SUBJECT(old_to_other_struct, wide w = rotated(a); sink = &w)
SUBJECT(throwing_to_global, GUARDED(risky(a)))
SUBJECT(throwing_to_local, GUARDED(risky(a)))
SUBJECT(throwing_before_phi, int y = 5; if (b) { y = 6; GUARDED(risky(a)) } cells[0] = y)
SUBJECT(new_to_global, )
SUBJECT(new_to_local, )
SUBJECT(new_to_parameter, )
SUBJECT(new_from_global, )
SUBJECT(phi_of_local, )
SUBJECT(phi_of_global, )
SUBJECT(phi_of_memory, )
SUBJECT(local_on_one_path, )
SUBJECT(void_call, nothing(a))
#ifdef __x86_64__
#define SCRATCH "r10"
#else
#define SCRATCH "x9"
#endif
SUBJECT(before_asm, register int r asm(SCRATCH) = a; if (b) cleanups = 0; asm volatile("" : : "r"(r)))

#define RUN(name, a) out = -1; name(a, 2); printf("%d ", out)

int main()
{
    RUN(old_to_name, 1); RUN(old_to_global, 2);
    old_to_element(3, 2); old_to_member(0, 0); printf("%d %d ", cells[2], both.high);
    RUN(old_to_local, 4);
    kept = { 1, 2, 3, 4 };
    old_to_struct(0, 0); printf("%ld%ld ", kept.a, kept.b);
    old_to_other_struct(0, 0); printf("%ld%ld\n", kept.a, kept.b);
    RUN(throwing_to_global, 5); RUN(throwing_to_global, -5);
    RUN(throwing_to_local, 6); RUN(throwing_to_local, -6);
    RUN(throwing_before_phi, 7); printf("%d %d\n", cells[0], cleanups);
    RUN(new_to_global, 8); RUN(new_to_local, 9); RUN(new_to_parameter, 10); RUN(new_from_global, 0);
    RUN(phi_of_local, 11); RUN(phi_of_global, 12); RUN(phi_of_memory, 13);
    RUN(local_on_one_path, 1); RUN(local_on_one_path, 3); printf("end\n");
}
