package account

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	forbid  = "--pass forbid-calls,names=system"
	finding = "a.c:2:22: warning: call to forbidden function 'system'"
)

// A project has a.c, which has a finding, b.c, and main.c, which calls both. Its cache is its own, but for the shims.
type project struct {
	*testenv.Dir
	t     *testing.T
	cache string
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{t: t, cache: filepath.Join(t.TempDir(), "cache"), Dir: testenv.NewDir(t, map[string]string{
		"a.c":    "int system(const char *);\nint a(void) { return system(\"true\"); }\n",
		"b.c":    "int b(void) { return 0; }\n",
		"main.c": "int a(void), b(void);\nint main(void) { return a() + b(); }\n",
		"Makefile": "program: main.o lib.a\n\t$(CC) $(CFLAGS) -o $@ $^\nlib.a: a.o b.o\n\trm -f $@ && ar rc $@ $^\n" +
			"%.o: %.c\n\t$(CC) $(CFLAGS) -c $<\nclean:\n\trm -f *.o *.a program\n",
	})}
	p.Env = []string{"GIMBAL_CACHE=" + p.cache, "CCACHE_DIR=" + p.cache + "-ccache", "CC=" + testenv.GCC(t).CC + " -fchecking"}
	p.loseCache()
	return p
}

func (p *project) loseCache() {
	p.t.Helper()
	p.Run("sh", "-ec", `rm -rf "$0"; mkdir -p "$0" "$1"; ln -s "$1" "$0"`, p.cache, filepath.Join(testenv.Cache(), "shims")).OK()
}

func (p *project) use(cc string) { p.Env = append(p.Env, "CC="+cc+" -fchecking") }

func (p *project) sh(script string) testenv.Result {
	p.t.Helper()
	return p.Run("sh", "-ec", script).OK()
}

// An outcome is a run that has ended.
type outcome struct {
	testenv.Result
	report.Report
	sarif string
	t     *testing.T
}

// run runs a script under gimbal, with whatever status.
func (p *project) run(flags, script string) outcome {
	p.t.Helper()
	o := outcome{t: p.t, Result: p.Gimbal(slices.Concat(
		[]string{"run", "--report", "report.json", "--sarif", "out.sarif"}, strings.Fields(flags), []string{"--", "sh", "-ec", script})...)}
	if _, err := os.Stat(p.Join("report.json")); err != nil {
		p.t.Fatalf("no report:\n%s", o.Stderr)
	}
	o.Report, o.sarif = p.Report(), p.Read("out.sarif")
	p.Take("report.json")
	return o
}

func describe(units []report.Listed) string {
	var words []string
	for _, unit := range units {
		word := unit.Source + ":" + unit.State
		if unit.Cause != "" {
			word += "/" + unit.Cause
		}
		if unit.Owed {
			word += "/owed"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func (o outcome) has(complete bool, units string) outcome {
	o.t.Helper()
	if got := describe(o.UnitList); got != units || o.Complete != complete {
		o.t.Errorf("got %s, complete: %t\nwant %s, complete: %t\n%s", got, o.Complete, units, complete, o.Stderr)
	}
	testenv.Equal(o.t, "SARIF's executionSuccessful", strings.Contains(o.sarif, `"executionSuccessful": true`), complete)
	return o
}

// complete checks that the run has succeeded without a warning from gimbal, over these units.
func (o outcome) complete(units string) outcome {
	o.t.Helper()
	if o.OK(); strings.Contains(o.Stderr, "gimbal: warning") {
		o.t.Errorf("a false alarm:\n%s", o.Stderr)
	}
	return o.has(true, units)
}

func (o outcome) incomplete(units string) outcome {
	o.t.Helper()
	return o.has(false, units)
}

func (o outcome) findings(want int) outcome {
	o.t.Helper()
	testenv.Equal(o.t, "findings", o.Passes[0].Findings, want)
	return o
}

const (
	allCompiled = "a.c:compiled b.c:compiled main.c:compiled"
	allReused   = "a.c:reused b.c:reused main.c:reused"
)
