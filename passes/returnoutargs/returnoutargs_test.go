package returnoutargs

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

func TestReturns(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/returns.c", "-O2", "-g", "-Wall", "-Werror")
		if got, want := len(r.Added()), strings.Count(testenv.ReadFile(t, "testdata/returns.c"), "// want"); got != want {
			t.Errorf("%d clones are in use, not %d", got, want)
		}
		for _, clone := range r.Added() {
			if slices.ContainsFunc(clone.Params(), signature.IsPointer) {
				t.Errorf("a pointer is still a parameter:\n%v", clone)
			}
		}
	})
}

func TestReturnsWithoutOptimisation(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/returns.c", "-O0", "-g")
}

func TestDeclines(t *testing.T) {
	if got := looptest.Explained(t, testenv.GCC(t), Pass, "testdata/declines.c", "-O0").Changed(); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}

func TestExceptions(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/throws.cpp", "-O1", "-g")
}

func TestCostModel(t *testing.T) {
	if r := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/pays.c", "-O2"); len(r.Added()) == 0 {
		t.Error("the benchmark is unchanged")
	}
	if got := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/costly.c", "-O2").Changed(); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}
