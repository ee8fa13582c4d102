package splitloops

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestSplitsAndDeclines(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/loops.c", "-O1", "-g")
		for name, loops := range map[string]int{"live_after": 2, "at_bottom": 2, "nested": 3, "around_uncounted": 4, "breaks": 1} {
			if after := r.Func(name).After; len(after.Loops()) != loops {
				t.Errorf("want %d loops:\n%v", loops, after)
			}
		}
	})
}

func TestEachLoopRunsHalf(t *testing.T) {
	c, dir := testenv.GCC(t), testenv.NewDir(t, nil)
	config := testenv.Passtest(t, c, "-O0")
	config.Options = "all=true"
	object := config.Compile(t, Pass, "testdata/halves.c").File
	dir.Run(c.CC, object, "-o", "halves").OK()
	if got, want := dir.Run(dir.Join("halves")).OK().Stdout, "0 1 1+1 4+3 5+5 1 1+1 3+4 5+5 "; got != want {
		t.Errorf("the loops ran %q, want %q", got, want)
	}
}

func TestExceptions(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/throws.cpp", "-O0")
}

func TestSetjmpIsDeclined(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"jump.c": `#include <setjmp.h>
jmp_buf back;
int sum(int n, int *p) { if (setjmp(back)) return 0; int s = 0; while (n--) s += *p++; return s; }
`})
	config := testenv.Passtest(t, testenv.GCC(t), "-O2")
	config.Options = "all=true"
	if changed := config.Compile(t, Pass, d.Join("jump.c")).Changed(); len(changed) > 0 {
		t.Errorf("split a loop in %v", changed)
	}
}

func TestLate(t *testing.T) {
	for _, level := range []string{"-O0", "-O2", "-O3"} {
		r := looptest.At(t, testenv.GCC(t), Pass, "late,all=true", "testdata/loops.c", level, "-g")
		if !r.Func("live_after").Changed {
			t.Errorf("%s: split only %v", level, r.Changed())
		}
	}
}

func TestSplitsOnlyWhereItPays(t *testing.T) {
	r := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/turns.c", "-O2", "-g")
	for _, l := range r.Func("before_bound").After.Loops() {
		if tests := slices.DeleteFunc(loopkit.Instrs(l.Blocks()...), func(i *ir.Instr) bool { return i.Op() != ir.If }); len(tests) != 1 {
			t.Errorf("a loop has the tests %v", tests)
		}
	}
}

// turnsProgram has a loop of each form, with each comparison, at both ends and the middle of its type.
func turnsProgram(every int) (source string, functions int) {
	var text, calls strings.Builder
	n := 0
	for _, counter := range [][2]string{{"int", "INT_MIN"}, {"unsigned", "0"}, {"long", "LONG_MIN"}, {"unsigned char", "0"}} {
		for _, loop := range []string{
			"for (i = lo; i < hi; i++) BODY", "for (i = hi; i > lo; i--) BODY", "if (lo <= hi) for (i = lo; i != hi; i++) BODY",
			"if (hi < MAX - 3) for (i = lo; i <= hi; i += 3) BODY", "if (lo > MIN + 2) for (i = hi; i >= lo; i -= 2) BODY",
			"if ((i = lo) < hi) do BODY while (++i < hi);",
		} {
			for _, test := range []string{"i < m", "i <= m", "i > m", "i >= m", "m > i", "m <= i", "i == lo", "i != hi", "i > 3"} {
				if n++; n%every != 0 {
					continue
				}
				expand := strings.NewReplacer("TYPE", counter[0], "MIN", counter[1], "MAX", fmt.Sprintf("(%s)~%s", counter[0], counter[1]),
					"BODY", "{ if ("+test+") s = s * 3 + i; else s ^= s >> 3; }", "NAME", fmt.Sprint("f", n))
				text.WriteString(expand.Replace("__attribute__((noipa)) unsigned NAME(TYPE lo, TYPE hi, TYPE m) { TYPE i = 0; unsigned s = 99; " +
					loop + " return s + i; }\n"))
				calls.WriteString(expand.Replace("TRY(NAME, TYPE, MIN) TRY(NAME, TYPE, 0) TRY(NAME, TYPE, MAX - 7)\n"))
				functions++
			}
		}
	}
	return `#include <limits.h>
#include <stdio.h>
#define TRY(f, T, base) for (int k = h = 0; k < 512; k++) h = h * 31 + f((T)(base) + k % 8, (T)(base) + k / 8 % 8, (T)(base) + k / 64); printf(#f " %u\n", h);
` + text.String() + "__attribute__((optimize(0))) int main(void) { unsigned h;\n" + calls.String() + "}\n", functions
}

func TestTurnsOfEveryKind(t *testing.T) {
	every := 5
	if testenv.IsLong() {
		every = 1
	}
	source, functions := turnsProgram(every)
	file := testenv.NewDir(t, map[string]string{"turns.c": source}).Join("turns.c")
	if changed := testenv.Passtest(t, testenv.GCC(t), "-O1").Run(t, Pass, file).Changed(); len(changed) < functions/3 {
		t.Errorf("split only %d of %d", len(changed), functions)
	}
}

func BenchmarkFade(b *testing.B) { looptest.SpeedUp(b, Pass, "testdata/fade.c") }
