package ir_test

import (
	"fmt"
	"math/big"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// checkTrips makes each counted loop compare its trip count with the back edges that it takes.
var checkTrips = &pass.Pass{Name: "check-trips", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
	if !strings.HasPrefix(fn.Name(), "loop") {
		return nil
	}
	for _, l := range fn.Loops() {
		count, counted := l.Count()
		if !counted {
			continue
		}
		back := l.BackEdges()[0]
		preheader, err := e.Preheader(l)
		if err != nil {
			return err
		}
		b := e.AtEnd(preheader)
		trips, _ := b.Trips(count)
		left, err := e.NewPhi(l.Header(), trips.Type(), func(*ir.Edge) *ir.Value { return trips })
		if err != nil {
			return err
		}
		e.SetIncoming(left, back, e.AtStart(l.Header()).Sub(left.Result(), e.Uint(trips.Type(), 1)))
		if b, err = e.OnEdge(count.Exit); err != nil {
			return err
		}
		b.Call(e.Extern("finished", e.FuncType(e.VoidType(), e.PointerTo(e.IntType(8)), trips.Type())), e.CString(fn.Name()), left.Result())
	}
	return nil
}}

const tripsPrelude = `#include <stdio.h>
volatile int work;
int pool[64];
__attribute__((noipa)) void finished(const char *name, unsigned long left) {
  if (left) printf("%s: the count is off by %ld\n", name, left);
}
`

// A counterType is a C type, and the values that a loop's counter can have.
type counterType struct {
	name      string
	low, high *big.Int
	wraps     bool
}

func integer(name string, bits uint, signed bool) counterType {
	low, high := new(big.Int), new(big.Int).Lsh(big.NewInt(1), bits)
	if signed {
		low.Neg(high.Rsh(high, 1))
	}
	return counterType{name, low, high.Sub(high, big.NewInt(1)), !signed || bits < 32}
}

func (c counterType) literal(n *big.Int) string {
	if c.name == "int *" {
		return fmt.Sprintf("(pool + %v)", n)
	}
	return fmt.Sprintf("(%s)%vul", c.name, n)
}

type countedLoop struct {
	counter counterType
	compare string
	step    int64
	form    int // an index into loopForms
}

var loopForms = []string{
	"for (; i COMPARE limit; i += STEP) work++;",
	"do work++; while ((i += STEP) COMPARE limit);",
	"for (;;) { __typeof__(i) old = i; i += STEP; work++; if (!(old COMPARE limit)) break; work--; }",
}

// ends reports whether the loop ends soon, and without undefined behaviour.
func (l countedLoop) ends(start, limit *big.Int) bool {
	c, i := l.counter, start
	values := new(big.Int).Sub(c.high, c.low)
	values.Add(values, big.NewInt(1))
	for range 600 {
		next := new(big.Int).Add(i, big.NewInt(l.step))
		defined := c.wraps || next.Cmp(c.low) >= 0 && next.Cmp(c.high) <= 0
		next.Sub(next, c.low).Mod(next, values).Add(next, c.low)
		order := i.Cmp(limit)
		if l.form == 1 {
			order = next.Cmp(limit)
		}
		if !strings.Contains(strings.Replace(l.compare, "!=", "<>", 1), string("<=>"[order+1])) {
			return defined || l.form == 0
		}
		if i = next; !defined {
			return false
		}
	}
	return false
}

// write adds the loop as a function, and calls with bounds at the ends and the
// middle of its type. One pair of them goes into a function as constants too.
func (l countedLoop) write(functions, calls *strings.Builder, name string) {
	c := l.counter
	var edges []*big.Int
	for _, offset := range []int64{0, 1, 4, 13} {
		by := big.NewInt(offset)
		middle := new(big.Int).Add(c.low, c.high)
		edges = append(edges, new(big.Int).Add(c.low, by), new(big.Int).Sub(c.high, by), middle.Rsh(middle, 1).Add(middle, by).Sub(middle, big.NewInt(3)))
	}
	var pairs []string
	for _, start := range edges {
		for _, limit := range edges {
			if l.ends(start, limit) {
				pairs = append(pairs, c.literal(start)+", "+c.literal(limit))
			}
		}
	}
	body := strings.NewReplacer("COMPARE", l.compare, "STEP", fmt.Sprint(l.step)).Replace(loopForms[l.form])
	fmt.Fprintf(functions, "__attribute__((noipa)) void %s(%s i, %[2]s limit) { %s }\n", name, c.name, body)
	fmt.Fprintf(calls, "{ static %s all[][2] = {{%s}}; for (int k = 0; k < %d; k++) %s(all[k][0], all[k][1]); }\n",
		c.name, strings.Join(pairs, "}, {"), len(pairs), name)
	start, limit, _ := strings.Cut(pairs[functions.Len()%len(pairs)], ", ")
	fmt.Fprintf(functions, "void %s_fixed(void) { %s i = %s; %[2]s limit = %[4]s; %s }\n", name, c.name, start, limit, body)
	fmt.Fprintf(calls, "%s_fixed();\n", name)
}

// tripsProgram returns a program of many loops, and the names of those that must be counted.
func tripsProgram(every int) (source string, countable []string) {
	var functions, calls strings.Builder
	n := 0
	for _, counter := range []counterType{
		integer("signed char", 8, true), integer("unsigned char", 8, false), integer("short", 16, true),
		integer("int", 32, true), integer("unsigned", 32, false), integer("long", 64, true),
		integer("unsigned long", 64, false), {"int *", big.NewInt(0), big.NewInt(64), false},
	} {
		for _, compare := range []string{"<", "<=", "!=", ">", ">="} {
			for _, step := range []int64{1, -1, 3, -4} {
				for form := range loopForms {
					if n++; n%every != 0 {
						continue
					}
					name := fmt.Sprint("loop", n)
					countedLoop{counter, compare, step, form}.write(&functions, &calls, name)
					towards := compare == "!=" || step > 0 == (compare[0] == '<')
					if towards && (!counter.wraps || step*step == 1 && compare != "<=" && compare != ">=") {
						countable = append(countable, name)
					}
				}
			}
		}
	}
	return tripsPrelude + functions.String() + `__attribute__((optimize(0))) int main(void) {` + calls.String() + "}\n", countable
}

func testTrips(t *testing.T, every int) {
	source, countable := tripsProgram(every)
	file := testenv.NewDir(t, map[string]string{"trips.c": source}).Join("trips.c")
	counted := testenv.Passtest(t, testenv.GCC(t), "-O0", "-w").Run(t, checkTrips, file).Changed()
	for _, name := range countable {
		if !slices.Contains(counted, name) {
			t.Errorf("%s is not counted", name)
		}
	}
	late := testenv.Passtest(t, testenv.GCC(t), "-O1", "-w")
	late.Options = "at=late"
	if got := len(late.Run(t, checkTrips, file).Changed()); got < len(countable) {
		t.Errorf("only %d loops are counted at late, want %d", got, len(countable))
	}
}

func TestTripsAreWhatProgramsDo(t *testing.T) { testTrips(t, 7) }

func TestTripsOfEveryKindOfLoop(t *testing.T) {
	testenv.Long(t)
	testTrips(t, 1)
}

func TestLoopsThatMayNeverEndAreNotCounted(t *testing.T) {
	file := testenv.NewDir(t, map[string]string{"x.c": `volatile int work;
void loop_to_the_last(unsigned n) { for (unsigned i = 0; i <= n; i++) work++; }
void loop_steps_over(unsigned n) { for (unsigned i = 0; i != n; i += 2) work++; }
void loop_steps_past(unsigned n) { for (unsigned i = 0; i < n; i += 2) work++; }
void loop_misses(void) { for (unsigned i = 0; i != 7; i += 2) work++; }
void loop_signed(int n) { for (int i = 0; i <= n; i++) work++; }
void loop_tests_sometimes(int n) { for (int i = 0;; i++) if (work && i == n) break; }
void loop_reloads(void) { for (int i = 0; i < work; i++) {} }
void loop_in_stride(unsigned a, unsigned n) { for (unsigned i = a; i != a + 4 * n; i += 4) work++; }
void loop_computes(int n) { for (int i = 0; i < 2 * n - 1; i++) work++; }
`}).Join("x.c")
	got := testenv.Passtest(t, testenv.GCC(t), "-fwrapv").Compile(t, checkTrips, file).Changed()
	if want := []string{"loop_computes", "loop_in_stride"}; !slices.Equal(got, want) {
		t.Errorf("counted %v, want %v", got, want)
	}
}

func TestPointersThatMayWrapAreNotCounted(t *testing.T) {
	file := testenv.NewDir(t, map[string]string{"x.c": `volatile int work;
void loop_pointer(char *p, char *last) { for (; p <= last; p++) work++; }
void loop_signed(int n) { for (int i = 0; i <= n; i++) work++; }
`}).Join("x.c")
	for flag, want := range map[string][]string{"-fno-wrapv-pointer": {"loop_pointer", "loop_signed"}, "-fwrapv-pointer": {"loop_signed"}} {
		if got := testenv.Passtest(t, testenv.GCC(t), flag).Compile(t, checkTrips, file).Changed(); !slices.Equal(got, want) {
			t.Errorf("with %s, counted %v, want %v", flag, got, want)
		}
	}
}

func TestLoopPosIsNotThatOfAContinue(t *testing.T) {
	file := testenv.NewDir(t, map[string]string{"x.c": "int more(void);\nvoid f(void) {\n  while (more()) continue;\n}\n"}).Join("x.c")
	fn := testenv.Passtest(t, testenv.GCC(t)).Compile(t, checkTrips, file).Func("f").Before
	if got := fn.Loops()[0].Pos().Line; got != 3 {
		t.Errorf("the loop is at line %d, want 3", got)
	}
}

// A 32-bit target has no instruction to divide a u64, and a kernel no libgcc.
func TestTripsOnA32BitTargetNeedNoLibrary(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86)
	}
	announce := &pass.Pass{Name: "announce", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		l := fn.Loops()[0]
		count, _ := l.Count()
		preheader, err := e.Preheader(l)
		if err == nil {
			b := e.AtEnd(preheader)
			trips, _ := b.Trips(count)
			b.Call(e.Extern("announce", e.FuncType(e.VoidType(), trips.Type())), trips)
		}
		return err
	}}
	var loops, calls strings.Builder
	for bits, strides := range map[int][]uint64{32: {1, 3, 7, 8, 12, 641, 1<<31 - 1}, 64: {3, 7, 12, 1 << 40, 1<<32 + 1, 1<<63 - 1}} {
		for _, stride := range strides {
			name := fmt.Sprintf("loop%d_%d", bits, stride)
			fmt.Fprintf(&loops, "void %s(int%d_t i, int%[2]d_t n) { for (; i < n; i += %d) leave(); }\n", name, bits, stride)
			fmt.Fprintf(&calls, "TRY(%s, int%d_t, %dull)\n", name, bits, stride)
		}
	}
	d := testenv.NewDir(t, map[string]string{"loops.c": "#include <stdint.h>\nvoid leave(void);\n" + loops.String(), "main.c": `
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
static jmp_buf back;
static uint64_t got, seed = 1;
void announce(uint64_t trips) { got = trips; }
void leave(void) { longjmp(back, 1); }
static uint64_t next(void) { return seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17; }
#define TRY(f, T, stride) for (int k = 0; k < 20000; k++) { \
  void f(T, T); \
  T i = (T)next() >> k % 32, n = k % 3 ? (T)next() : (T)(i + k * stride + k % 5 - 2); \
  if (!setjmp(back)) f(i, n); \
  if (got != (i < n ? ((uint64_t)n - i - 1) / stride + 1 : 0)) return printf(#f " %lld %lld\n", 0ll + i, 0ll + n), 1; }
int main(void) {` + calls.String() + "}\n"})
	c := testenv.GCC(t)
	object := testenv.Passtest(t, c, "-m32", "-Os", "-fno-pic").Compile(t, announce, d.Join("loops.c")).File
	testenv.Equal(t, "undefined", strings.Join(strings.Fields(d.Run("nm", "-u", object).OK().Stdout), " "), "U announce U leave")
	d.Run(c.CC, "-m32", "-no-pie", "main.c", object).OK()
	d.Run(d.Join("a.out")).OK()
}
