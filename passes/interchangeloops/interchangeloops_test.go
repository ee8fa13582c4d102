package interchangeloops

import (
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestSwapsAndDeclines(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/nests.c", "-O1", "-g")
		after := r.Func("sum").After
		for load := range after.InstrsOf(ir.Load) {
			if column := load.Arg(0).Arg(1).Def().Block(); column != load.Block().Loop().Header() || column.Loop().Depth() != 2 {
				t.Errorf("the inner loop does not go along a row:\n%v", after)
			}
		}
		after = r.Func("sum_near_overflow").After
		for add := range after.InstrsOf(ir.Add) {
			if _, isStep := ir.Int(add.Arg(1)); !isStep && loopkit.MayOverflow(add) {
				t.Errorf("`%v` may overflow in its new order:\n%v", add, after)
			}
		}
	})
}

func TestOnlyNewMemoryIsTakenToBeApart(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		looptest.Explained(t, c, Pass, "testdata/allocators.cpp", "-O0")
	})
}

// At -O0 nothing removes a loop that counts to ULONG_MAX for nothing.
func TestWithoutOptimisation(t *testing.T) {
	if r := looptest.At(t, testenv.GCC(t), Pass, "early,all=true", "testdata/nests.c", "-O0"); !slices.Contains(r.Changed(), "no_outer_trips") {
		t.Errorf("changed only %v", r.Changed())
	}
}

func TestDeclinesWhenOverflowTraps(t *testing.T) {
	if r := looptest.At(t, testenv.GCC(t), Pass, "early,all=true", "testdata/nests.c", "-O0", "-ftrapv"); len(r.Changed()) > 0 {
		t.Errorf("changed %v", r.Changed())
	}
}

func TestSwapsOnlyWhereItPays(t *testing.T) {
	looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/pays.c", "-O2")
}

func TestLate(t *testing.T) {
	looptest.At(t, testenv.GCC(t), Pass, "late,all=true", "testdata/nests.c", "-O2")
}

func BenchmarkColumnSum(b *testing.B) { looptest.SpeedUp(b, Pass, "testdata/columns.c") }
