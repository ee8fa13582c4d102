package splitloops

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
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
	object := testenv.Passtest(t, c, "-O0").Compile(t, Pass, "testdata/halves.c").File
	dir.Run(c.CC, object, "-o", "halves").OK()
	if got, want := dir.Run(dir.Join("halves")).OK().Stdout, "0 1 1+1 4+3 5+5 1 1+1 3+4 5+5 "; got != want {
		t.Errorf("the loops ran %q, want %q", got, want)
	}
}

func TestExceptions(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/throws.cpp", "-O0")
}

func TestLate(t *testing.T) {
	for _, level := range []string{"-O0", "-O2", "-O3"} {
		r := looptest.At(t, testenv.GCC(t), Pass, "late", "testdata/loops.c", level, "-g")
		if !r.Func("live_after").Changed {
			t.Errorf("%s: split only %v", level, r.Changed())
		}
	}
}
