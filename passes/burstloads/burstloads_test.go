package burstloads

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestRequestsAreWhatIsRead(t *testing.T) {
	check := func(t *testing.T, c testenv.Compiler, level string) {
		config := testenv.Passtest(t, c, level, "-g", "-fno-strict-aliasing")
		config.Options = "hook=record,explain=true"
		if out := config.Run(t, Pass, "testdata/announced.c").Exec("RECORD=1"); out.Status != 0 || out.Stderr != "" {
			t.Errorf("at %s: status %d\n%s", level, out.Status, out.Stderr)
		}
	}
	check(t, testenv.GCC(t), "-O2")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) { check(t, c, "-O0") })
}

func TestDefaultHookPrefetches(t *testing.T) {
	r := looptest.At(t, testenv.GCC(t), Pass, "early,all=true", "testdata/announced.c", "-O0")
	code := testenv.NewDir(t, nil).Run("objdump", "--disassemble=__gimbal_burst_load", r.File).OK().Stdout
	if !strings.Contains(code, "prefetch") && !strings.Contains(code, "prfm") {
		t.Errorf("the hook does not prefetch:\n%s", code)
	}
}

func TestDefaultTakesOnlyWhatMayPay(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t), "-O2")
	config.Options = "explain=true"
	r := config.Run(t, Pass, "testdata/costs.c")
	if got := r.Changed(); !slices.Equal(got, []string{"hot_pair", "sum"}) {
		t.Errorf("changed %v", got)
	}
}

func BenchmarkRows(b *testing.B) { looptest.SpeedUp(b, Pass, "testdata/rows.c") }

func TestLate(t *testing.T) {
	r := looptest.At(t, testenv.GCC(t), Pass, "late,hook=record", "testdata/announced.c", "-O1", "-fno-ivopts")
	if out := r.Exec("RECORD=1"); !r.Func("up").Changed || strings.Contains("\n"+out.Stderr, "\nup(") {
		t.Errorf("changed %v, and then:\n%s", r.Changed(), out.Stderr)
	}
}

func TestDeclines(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		if got := looptest.Explained(t, c, Pass, "testdata/declined.c", "-O0").Changed(); len(got) > 0 {
			t.Errorf("changed %v", got)
		}
	})
}

func TestSignedIndexThatMayWrap(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"wraps.c": `int sum(int *a, int k, int n) {
		int s = 0;
		for (int i = 0; i < n; i++) s += a[k + i]; // want "even steps"
		return s;
	}`})
	config := testenv.Passtest(t, testenv.GCC(t), "-fwrapv")
	config.Options = "explain=true"
	config.Compile(t, Pass, d.Join("wraps.c"))
}
