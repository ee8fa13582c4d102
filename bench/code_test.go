package bench

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestCodeCountsWhatAPassAdds(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "valgrind")
	d := testenv.NewDir(t, map[string]string{
		"old.o":  "not of this build",
		"main.c": "volatile int v; int main(void) { for (int i = 0; i < 100000; i++) v = i; return __builtin_printf(\"%d\\n\", v) < 0; }\n",
	})
	d.Run("touch", "-d", "yesterday", "old.o").OK()
	cc := testenv.GCC(t).CC
	code := func(flags ...string) testenv.Result {
		return d.Gimbal(append(append([]string{"bench", "code", "--pass", "loop-checks"}, flags...), "--", "sh", "-c", cc+" -O2 -c main.c && "+cc+" main.o")...)
	}
	code("--run", "./a.out", "--json", "out.json").OK().Prints("1.0000x", "same")
	var r Result
	d.ReadJSON("out.json", &r)
	// The hook's call, test and return are at least three instructions.
	if plain, hooked := r.Code[0].Variants[0], r.Code[0].Variants[1]; hooked.total() < plain.total()+3*99999 || plain.total() < 100000 ||
		hooked.Code <= plain.Code || plain.Text <= plain.Code || hooked.Changed != 1 || hooked.Outputs[0] != plain.Outputs[0] {
		t.Errorf("%+v", r.Code)
	}
	code("--run", "./other", "--baseline", "out.json").Fails().Says("has no figures")
	code("--run", "exit 3").Fails().Says("exit 3: exit status 3")
	code("--size", "main.c").Fails().Says("main.c is no object")
}

func TestOptimisingPassesKeepWhatStbComputes(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	result := testenv.NewDir(t, nil).Gimbal("bench", "code", "--cc", testenv.GCC(t).CC).OK()
	if result.Prints("./work png"); strings.Contains(result.Stdout, "differs") {
		t.Error(result.Stdout)
	}
}

func TestFuzzBenchmarkRunsEveryBuild(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	d := testenv.NewDir(t, nil)
	d.Gimbal("bench", "fuzz", "--cc", testenv.GCC(t).CC, "--rounds", "1", "--json", "out.json").OK().Prints("afl-clang-fast")
	var r Result
	d.ReadJSON("out.json", &r)
	if len(r.Fuzz) != 8 || r.Fuzz[2].Slowdown == nil || r.Fuzz[2].CompileWall == nil {
		t.Errorf("%+v", r.Fuzz)
	}
}
