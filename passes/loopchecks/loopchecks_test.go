package loopchecks_test

import (
	"regexp"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
	"github.com/gimbal-gcc/gimbal/passes/loopchecks"
)

const finished = "11\n"

func outOfFuel(out passtest.Output, where string) bool {
	message := regexp.MustCompile(`^gimbal: GIMBAL_FUEL=\d+ ran out in the loop at \S*loops\.c:` + where + "\n$")
	return out.Status == 124 && out.Stdout == "" && message.MatchString(out.Stderr)
}

func TestEveryKindOfLoopRunsOutOfFuel(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, build := range [][2]string{{"-O0", "early"}, {"-O2", "early"}, {"-O2", "late"}} {
			cfg := testenv.Passtest(t, c, build[0])
			cfg.Options = "at=" + build[1]
			r := cfg.Run(t, loopchecks.Pass, "testdata/loops.c")
			for _, shape := range []string{"plain", "two_back_edges", "irreducible", "computed", "assembly", "long_jump"} {
				if out := r.Exec("SHAPE="+shape, "GIMBAL_FUEL=3"); !outOfFuel(out, `\d+:\d+ in `+shape) {
					t.Errorf("%v: %s with little fuel: %v", build, shape, out)
				}
				if out := r.Exec("SHAPE="+shape, "GIMBAL_FUEL=11"); out != (passtest.Output{Stdout: finished}) {
					t.Errorf("%v: %s with enough fuel: %v", build, shape, out)
				}
			}
		}
	})
}

func TestFuel(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O2").Run(t, loopchecks.Pass, "testdata/loops.c")
	for _, fuel := range []string{"0", "9"} {
		if out := r.Exec("GIMBAL_FUEL=" + fuel); !outOfFuel(out, `15:\d+ in plain`) {
			t.Errorf("%s is not enough for ten back edges, but: %v", fuel, out)
		}
	}
	for _, env := range [][]string{
		{"GIMBAL_FUEL=10"},
		{"GIMBAL_FUEL="},
		{"GIMBAL_FUELS=1"},
		{"GIMBAL_FUEL=18446744073709551615"},
		{"GIMBAL_FUEL=0", "SHAPE=recursive"},
		{"GIMBAL_FUEL=0", "SHAPE=exempt"},
	} {
		if out := r.Exec(env...); out != (passtest.Output{Stdout: finished}) {
			t.Errorf("%v: %v", env, out)
		}
	}
	if r.Func("exempt").Changed || r.Counters["declined: no_instrument_function"] != 1 {
		t.Errorf("changed %v, and counted %v", r.Changed(), r.Counters)
	}
	for _, bad := range []string{"many", "-1", "1e6", "10 ", "18446744073709551616"} {
		want := passtest.Output{Status: 125, Stderr: "gimbal: GIMBAL_FUEL=" + bad + " is not a number of iterations\n"}
		if out := r.Exec("GIMBAL_FUEL=" + bad); out != want {
			t.Errorf("got %v, want %v", out, want)
		}
	}
}
