package hoistextends

import (
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestHoistsAndDeclines(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/extends.c", "-O0", "-g")
		want := []string{"branches", "copied", "either_sign", "in_loop", "truth", "widths", "zero"}
		if got := r.Changed(); !slices.Equal(got, want) {
			t.Errorf("changed %v, want %v", got, want)
		}
		for _, name := range want {
			after, widths := r.Func(name).After, map[int]bool{}
			for i := range after.InstrsOf(ir.Convert) {
				if loopkit.SkipCopies(i.Arg(0)) != after.Params()[0] {
					continue
				}
				if i.Block() != after.Entry() || widths[i.Type().Bits()] {
					t.Errorf("`%v` is left in:\n%v", i, after)
				}
				widths[i.Type().Bits()] = true
			}
			if len(widths) == 0 {
				t.Errorf("no extension is left in:\n%v", after)
			}
		}
	})
}

func TestOptimised(t *testing.T) {
	for _, at := range []string{"early", "late"} {
		if r := looptest.At(t, testenv.GCC(t), Pass, at+",all=true", "testdata/extends.c", "-O2", "-g"); !r.Func("either_sign").Changed {
			t.Errorf("at %s it changed only %v", at, r.Changed())
		}
	}
}

func TestByDefaultOnlyWithoutOptimisation(t *testing.T) {
	looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/extends.c", "-O0")
	if changed := looptest.At(t, testenv.GCC(t), Pass, "early", "testdata/extends.c", "-O2").Changed(); len(changed) > 0 {
		t.Errorf("at -O2 it changed %v", changed)
	}
}
