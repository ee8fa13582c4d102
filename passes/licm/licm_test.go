package licm

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func inLoops(fn *ir.Func, op ir.Op) (n int) {
	for i := range fn.InstrsOf(op) {
		if i.Block().Loop() != nil {
			n++
		}
	}
	return n
}

func TestHoists(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/hoists.c", "-O2", "-g")
		for name, op := range map[string]ir.Op{
			"arithmetic": ir.Mul, "load": ir.Load, "division": ir.Div, "bottom_test": ir.Load, "bound": ir.Load,
			"past_a_store": ir.Load, "two_levels": ir.Shr, "rare_overflow": ir.Load, "floats": ir.Div, "early_exit": ir.Load,
		} {
			if f := r.Func(name); inLoops(f.Before, op) == 0 || inLoops(f.After, op) != 0 {
				t.Errorf("%v has not left the loop:\n%v", op, f.After)
			}
		}
		after := r.Func("rare_overflow").After
		for i := range after.InstrsOf(ir.Add) {
			if loopkit.MayOverflow(i) && i.Block() == after.Entry() {
				t.Errorf("`%v` may overflow where the source did not:\n%v", i, after)
			}
		}
	})
}

// At -O0 nothing removes or sinks a load that was hoisted wrongly, so it faults.
func TestHoistsWithoutOptimisation(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/hoists.c", "-O0", "-g")
}

func TestTrappingOverflowStaysWhereItWas(t *testing.T) {
	r := looptest.At(t, testenv.GCC(t), Pass, "early,all=true", "testdata/hoists.c", "-O0", "-ftrapv")
	if f := r.Func("rare_overflow"); inLoops(f.After, ir.Add) != inLoops(f.Before, ir.Add) {
		t.Errorf("a sum that may trap has moved:\n%v", f.After)
	}
}

func TestDeclines(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/declines.c", "-O0", "-lm")
		if got := r.Changed(); !slices.Equal(got, []string{"after_inner_loop"}) {
			t.Errorf("changed %v", got)
		}
	})
}

func TestExceptions(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/throws.cpp", "-O1", "-fnon-call-exceptions")
}

func TestLate(t *testing.T) {
	// Without GCC's own code motion, there is still work to do.
	r := looptest.At(t, testenv.GCC(t), Pass, "late,all=true", "testdata/hoists.c", "-O1", "-g", "-fno-tree-loop-optimize", "-fdisable-tree-lim2")
	if f := r.Func("load"); inLoops(f.Before, ir.Load) == 0 || inLoops(f.After, ir.Load) != 0 {
		t.Errorf("the load has not left the loop:\n%v\n%v", f.Before, f.After)
	}
	looptest.At(t, testenv.GCC(t), Pass, "late,all=true", "testdata/declines.c", "-O3", "-lm")
}

func TestHoistsOnlyWhatPays(t *testing.T) {
	looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/pays.c", "-O2")
}

func TestEverythingPaysWithoutOptimisation(t *testing.T) {
	looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/hoists.c", "-O0")
}

// GCC optimises for size, and moves aside, what it believes never runs.
func TestNewBlocksAreNotCold(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O2").Compile(t, Pass, "testdata/scan.c")
	symbols := testenv.NewDir(t, nil).Run("nm", r.File).OK().Stdout
	if !r.Func("scan").Changed || strings.Contains(symbols, ".cold") {
		t.Errorf("changed %v, and the symbols are\n%s", r.Changed(), symbols)
	}
}

func BenchmarkScan(b *testing.B) { looptest.SpeedUp(b, Pass, "testdata/scan.c") }
