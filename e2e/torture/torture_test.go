package torture

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	// partSize is how many tests share one engine.
	partSize = 150

	// sliceStride is how far apart the tests are that 'make test' runs.
	sliceStride = 340

	// maxUnfit is how many tests may fail with plain GCC, before wrong flags are the likelier cause.
	maxUnfit = 15
)

type configuration struct {
	compiler testenv.Compiler
	name     string
	flags    string
	at       string
	passes   []string
}

func (c configuration) ia32() bool { return strings.Contains(c.flags, "-m32") }

// inSlice reports whether 'make test' runs it. Those that it does have each compiler and each level.
func (c configuration) inSlice() bool {
	if c.compiler.Conda {
		return c.name == "Os"
	}
	return c.name == "O0" || c.name == "m32"
}

func (c configuration) passFlags() []string { return rewriting.Flags(c.at, c.passes...) }

func configurations(t *testing.T) []configuration {
	gcc, all := testenv.GCC(t), rewriting.Names()
	var chosen []configuration
	for _, compiler := range append([]testenv.Compiler{gcc}, testenv.CondaCompilers(t)...) {
		for _, level := range []string{"O0", "O2", "Os"} {
			chosen = append(chosen, configuration{compiler, level, "-" + level, "early", all})
		}
	}
	return append(chosen,
		configuration{gcc, "m32", "-O2 " + testenv.IA32, "early", all},
		configuration{gcc, "late", "-O2", "late", all},
		configuration{gcc, "no-hooks", "-O2", "early", rewriting.WithoutHooks()})
}

func TestTorture(t *testing.T) {
	testenv.NeedIA32(t)
	all := suite(t)
	for n, c := range configurations(t) {
		t.Run(c.compiler.Name+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			tests, sums := c.choose(t, all, n), &tally{changed: map[string]int{}}
			t.Cleanup(func() { sums.check(t, c) })
			for part := range slices.Chunk(tests, partSize) {
				t.Run("from-"+strings.ReplaceAll(part[0].name, "/", "-"), func(t *testing.T) {
					t.Parallel()
					r, unfit := c.check(t, part)
					sums.add(t, len(part), r, unfit)
				})
			}
		})
	}
}

// With coverage, this test runs at -Os on the C library's strnlen. The other passes must leave GCC able to expand its calls.
func TestStrnlenIsExpanded(t *testing.T) {
	c := configuration{testenv.GCC(t), "Os", "-Os", "early", slices.DeleteFunc(rewriting.Names(), func(name string) bool { return name == "coverage" })}
	tests := slices.DeleteFunc(suite(t), func(x test) bool { return !strings.HasSuffix(x.name, "builtins/strnlen.c") })
	r, unfit := c.check(t, tests)
	if len(tests) != 1 || len(unfit) > 0 || r.Functions == 0 {
		t.Errorf("%d tests with %d functions ran, and plain GCC fails %v", len(tests), r.Functions, unfit)
	}
}

// choose returns the tests for the nth configuration. In 'make test', each gets different ones.
func (c configuration) choose(t *testing.T, all []test, n int) []test {
	pattern := os.Getenv("GIMBAL_TORTURE")
	sliced := pattern == "" && !testenv.IsLong()
	if sliced && !c.inSlice() {
		testenv.Long(t)
	}
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		t.Fatalf("GIMBAL_TORTURE: %v", err)
	}
	var chosen []test
	for k, x := range all {
		if wanted.MatchString(x.name) && (!sliced || k%sliceStride == 270+7*n) {
			chosen = append(chosen, x)
		}
	}
	if len(chosen) == 0 {
		t.Fatalf("GIMBAL_TORTURE=%s matches no test", pattern)
	}
	return chosen
}

// A tally sums the parts of one configuration.
type tally struct {
	mu               sync.Mutex
	tests, functions int
	unfit            []string
	changed          map[string]int // functions, by pass
}

func (s *tally) add(t *testing.T, tests int, r report.Report, unfit []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tests, s.functions, s.unfit = s.tests+tests, s.functions+r.Functions, append(s.unfit, unfit...)
	for _, p := range r.Passes {
		if p.Skipped > 0 || p.Retries > 0 {
			t.Errorf("%s was retried %d times, and skipped %d functions", p.Name, p.Retries, p.Skipped)
		}
		s.changed[p.Name] += p.Changed
	}
}

// check makes sure that the run has shown something.
func (s *tally) check(t *testing.T, c configuration) {
	slices.Sort(s.unfit)
	text := fmt.Sprintf("%d tests, of which %d fail with plain GCC too: %s\nof %d functions, changed by",
		s.tests, len(s.unfit), strings.Join(s.unfit, " "), s.functions)
	total := 0
	for _, name := range c.passes {
		text += fmt.Sprintf("\n%6d %s", s.changed[name], name)
		total += s.changed[name]
		// The suite has no work for two of the passes, which e2e/generated covers. Several have none at late.
		if s.changed[name] == 0 && s.tests == suiteSize && c.at == "early" && name != "clean-phis" && name != "interchange-loops" {
			t.Errorf("%s changed nothing", name)
		}
	}
	t.Log(text)
	if len(s.unfit) > maxUnfit || len(s.unfit) == s.tests {
		t.Error("too many tests fail with plain GCC")
	}
	if total == 0 {
		t.Error("no pass changed anything")
	}
}
