package promoteargs

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestPromotes(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/promotes.c", "-O2", "-g", "-Wall", "-Werror")
		if got, want := len(r.Added()), strings.Count(testenv.ReadFile(t, "testdata/promotes.c"), "p becomes"); got != want {
			t.Errorf("%d clones are in use, not %d", got, want)
		}
		for _, clone := range r.Added() {
			if slices.ContainsFunc(clone.Params(), func(p *ir.Value) bool { return p.Name() == "p" }) {
				t.Errorf("p is still a parameter:\n%v", clone)
			}
		}
	})
}

func TestPromotesWithoutOptimisation(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/promotes.c", "-O0", "-g")
}

func TestDeclines(t *testing.T) {
	r := looptest.Explained(t, testenv.GCC(t), Pass, "testdata/declines.c", "-O0", "-pthread")
	if got := r.Changed(); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}

func TestObjectsAndExceptions(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		looptest.Explained(t, testenv.GCC(t), Pass, "testdata/objects.cpp", level, "-g")
	}
}

func TestMax(t *testing.T) {
	dir := testenv.NewDir(t, map[string]string{"four.c": `
static int sum(int *p) { return p[0] + p[1] + p[2] + p[3]; } // want "p becomes"
int main(void) { return sum((int[]){1, 2, 3, 4}); }
`})
	config := testenv.Passtest(t, testenv.GCC(t))
	config.Options = "max=4,explain=true"
	if added := config.Run(t, Pass, dir.Join("four.c")).Added(); len(added) != 1 || len(added[0].Params()) != 4 {
		t.Errorf("added %v", added)
	}
}

func TestFaultInAnArgumentIsStillCaught(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/faults.cpp", "-O0", "-fnon-call-exceptions")
}

func TestCostModel(t *testing.T) {
	if r := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/pays.c", "-O2"); len(r.Added()) == 0 {
		t.Error("the benchmark is unchanged")
	}
	if got := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/costly.c", "-O2").Changed(); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}
