package stats_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/stats"
)

func TestSumsOverUnitsWhateverTheDebugLevel(t *testing.T) {
	// Blocks and statements are as counted in GCC's -fdump-tree-ssa.
	want := map[string]int{
		"functions": 3, "inline functions": 1, "blocks": 9, "statements": 29, "loops": 2,
		"locals": 7, "locals: i32": 2, "locals: u8": 1, "locals: f64": 1, "locals: pointer": 1, "locals: array": 1, "locals: struct": 1,
	}
	for _, debug := range []string{"-g0", "-g"} {
		got := testenv.Passtest(t, testenv.GCC(t), "-O1", debug).Run(t, stats.Pass, "testdata/main.c", "testdata/nest.c").Counters
		if !maps.Equal(got, want) {
			t.Errorf("with %s: got %v, want %v", debug, got, want)
		}
	}
}

func TestAnAssumptionIsNoFunctionThatALatePassMisses(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		d := testenv.NewDir(t, map[string]string{"assume.c": testenv.ReadFile(t, "testdata/assume.c")})
		for _, flags := range [][]string{{"-c"}, {"-flto", "-shared", "-fPIC"}} {
			run := []string{"run", "--pass", "stats,at=late", "--report", "report.json", "--", c.CC, "-O2", "-fchecking", "assume.c"}
			if said := d.Gimbal(append(run, flags...)...).OK().Stderr; strings.Contains(said, "warning") || d.Report().Passes[0].Counters["functions"] != 1 {
				t.Errorf("with %v, want one function and no warning:\n%s", flags, said)
			}
		}
	}
}
