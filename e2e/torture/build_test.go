package torture

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// cpuSeconds limits a test's run. A limit on CPU time holds on a busy machine too.
const cpuSeconds = "120"

func (x test) executable() string { return "./" + strings.ReplaceAll(x.name, "/", "-") + ".out" }

func (c configuration) command(t *testing.T, x test) string {
	words := []string{c.compiler.CC, "-fchecking", "-w", c.flags}
	if c.compiler.Conda {
		// The tests are in GCC 12's default dialect, and many rely on what later became errors.
		words = append(words, "-std=gnu17", "-fpermissive")
	}
	words = append(words, x.flags(t, c.ia32())...)
	for _, source := range x.sources {
		// This library aborts if GCC has not expanded a call, which takes the ranges that a patch drops.
		// Nothing works them out again after coverage. With the C library's, the test still checks each result.
		if c.flags == "-Os" && !c.compiler.Conda && slices.Contains(c.passes, "coverage") && strings.HasSuffix(source, "/strnlen-lib.c") {
			continue
		}
		words = append(words, "'"+source+"'")
	}
	return strings.Join(append(words, "-lm", "-o", x.executable()), " ")
}

// prepare returns a directory with build.sh, which compiles all the tests that it can.
func (c configuration) prepare(t *testing.T, tests ...test) *testenv.Dir {
	var script strings.Builder
	for _, x := range tests {
		fmt.Fprintf(&script, "%s 2>%s.log\n", c.command(t, x), x.executable())
	}
	return testenv.NewDir(t, map[string]string{"build.sh": script.String() + "exit 0\n"})
}

// check builds some tests in one run of gimbal, and runs them. It returns those that plain GCC fails too.
func (c configuration) check(t *testing.T, tests []test) (r report.Report, unfit []string) {
	d := c.prepare(t, tests...)
	d.Gimbal(slices.Concat([]string{"run", "--report", "report.json"}, c.passFlags(), []string{"--", "sh", "build.sh"})...).OK()
	r = d.Report()
	for _, x := range tests {
		problem := x.problem(d)
		if problem == "" {
			problem = x.problem(d, "GIMBAL_FUEL="+rewriting.Never, "GIMBAL_FAIL="+rewriting.Never)
		}
		if problem == "" && !compiled(r, x) {
			problem = "it did not reach the passes"
		}
		switch {
		case problem == "":
		case c.failsWithPlainGCC(t, x):
			unfit = append(unfit, x.name)
		default:
			t.Errorf("%s: %s\nTo build it:\n\tgimbal run %s -- %s", x.name, problem, strings.Join(c.passFlags(), " "), c.command(t, x))
		}
	}
	return r, unfit
}

func compiled(r report.Report, x test) bool {
	return slices.ContainsFunc(r.UnitList, func(u report.Listed) bool {
		return u.State == "compiled" && strings.HasSuffix(u.Source, "/"+x.name)
	})
}

func (c configuration) failsWithPlainGCC(t *testing.T, x test) bool {
	d := c.prepare(t, x)
	d.Run("sh", "build.sh").OK()
	return x.problem(d) != ""
}

// problem says what is wrong with a test that was built in d, if anything.
func (x test) problem(d *testenv.Dir, variables ...string) string {
	if _, err := os.Stat(d.Join(x.executable())); err != nil {
		return "it does not build:\n" + d.Read(x.executable()+".log")
	}
	script := fmt.Sprintf("ulimit -c 0; ulimit -t %s; %s %s", cpuSeconds, strings.Join(variables, " "), x.executable())
	if got := d.Run("sh", "-c", script); got.Status != 0 {
		return fmt.Sprintf("with the variables %v, it ends with status %d\n%.2000s%.2000s", variables, got.Status, got.Stdout, got.Stderr)
	}
	return ""
}
