package dropreturns

import (
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestDrops(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/drops.c", "-O2", "-g", "-Wall", "-Werror")
		var names []string
		for _, clone := range r.Added() {
			names = append(names, clone.Name())
			if clone.Type().Elem().Kind() != ir.VoidType || len(slices.Collect(clone.InstrsOf(ir.Mul))) > 0 ||
				len(slices.Collect(clone.CallsTo("strlen", "square"))) > 0 {
				t.Errorf("the result is still computed:\n%v", clone)
			}
			if clone.Name() == "reads_port" && len(slices.Collect(clone.InstrsOf(ir.Load))) != 1 {
				t.Errorf("the volatile load has gone:\n%v", clone)
			}
			if old := r.Func(clone.Name()); old.Before != nil && old.After != nil {
				t.Errorf("the old %s is still called", clone.Name())
			}
		}
		slices.Sort(names)
		if want := []string{"even", "inner", "looped", "odd", "outer", "plain", "reads_port", "record", "recursive"}; !slices.Equal(names, want) {
			t.Errorf("the clones in use are %v, not %v", names, want)
		}
	})
}

func TestDropsWithoutOptimisation(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/drops.c", "-O0", "-g")
}

func TestObjectsAndExceptions(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/objects.cpp", "-O1", "-g")
}

func TestCostModel(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"input.c": `int total;
static int small(int n) { return total += n; } // want "GCC is likely to inline it"
__attribute__((noinline)) static int called(int n) { return total += n; } // want "result dropped"
int main(void) { small(1), small(2), called(3); return total - 6; }
`})
	looptest.ByDefault(t, testenv.GCC(t), Pass, dir.Join("input.c"), "-O2")
}
