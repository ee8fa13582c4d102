int printf(const char *, ...);
volatile int never;
int out, cells[4] = { 10, 20, 30, 40 };
void *volatile sink;

__attribute__((noipa)) int digits(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, int k)
{
    return printf("%d%d%d%d%d%d%d%d%d%d%d ", a, b, c, d, e, f, g, h, i, j, k);
}

/* Each only shows a pass the values to build on. Its name says what the pass is to do. */
#define SUBJECT(name)                                    \
    __attribute__((noipa)) void name(int a, int b)       \
    {                                                    \
        if (never) {                                     \
            out = a;                                     \
            never = b;                                   \
            sink = cells;                                \
            sink = digits;                               \
        }                                                \
    }
#define EACH(do)                                                                     \
    do(op0) do(op1) do(op2) do(op4) do(op5) do(op6) do(op7) do(op8) do(op9) do(op10) \
    do(if0) do(if1) do(if2) do(if3) do(if5) do(if6) do(memory) do(constants) do(call)
EACH(SUBJECT)

__attribute__((noipa)) int repair(int a, int b)
{
    int x = a * 2;
    if (b)
        never = 0;
    if (never == 0)
        out = cells[x & 3];
    return x + 1;
}

#define SHOW(name) name(13, 2); printf("%d ", out);

int main(void)
{
    EACH(SHOW)
    printf("%d ", repair(4, 0));
    printf("%d ", repair(4, 1));
    printf("%d %d\n", out, cells[3]);
    return 0;
}
