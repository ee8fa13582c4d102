package passtest_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// swapping rewrites a + b, rightly or not.
func swapping(op func(b *ir.Builder, x, y *ir.Value) *ir.Value) *pass.Pass {
	return &pass.Pass{Name: "swap", Wants: []ir.Op{ir.Add}, Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		for add := range fn.InstrsOf(ir.Add) {
			e.Replace(add, op(e.Before(add), add.Arg(1), add.Arg(0)))
			e.Count("swapped", 1)
		}
		return nil
	}}
}

var calls = &pass.Pass{Name: "calls", Run: func(c *pass.Context, fn *ir.Func) error {
	for call := range fn.InstrsOf(ir.Call) {
		switch name := call.Callee().Name(); name {
		case "fatal":
			c.Errorf(call, "calls fatal")
		case "trouble":
			return errors.New("cannot go on")
		default:
			c.Warnf(call, "calls %s", name)
		}
	}
	return nil
}}

// A spy is a test whose failures are expected.
type spy struct {
	testing.TB
	said []string
}

func (s *spy) Errorf(format string, args ...any) {
	s.said = append(s.said, fmt.Sprintf(format, args...))
}
func (s *spy) Fatal(args ...any) { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

// expectFailures checks that test fails once with each of the texts, in order.
func expectFailures(t *testing.T, test func(testing.TB), texts ...string) {
	t.Helper()
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	if !slices.EqualFunc(s.said, texts, strings.Contains) {
		t.Errorf("the failures are %q, want %q", s.said, texts)
	}
}

func TestRunShowsWhatThePassDid(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t)).Run(t, swapping((*ir.Builder).Add), "testdata/mask.c")
	r.Golden("testdata/mask.golden")
	if got := r.Changed(); !slices.Equal(got, []string{"sum"}) || len(r.Funcs) != 3 || r.Counters["swapped"] != 1 {
		t.Errorf("changed %v of %d functions, with counters %v", got, len(r.Funcs), r.Counters)
	}
	if sum := r.Func("sum"); sum.Before.String() == sum.After.String() {
		t.Errorf("sum is the same before and after:\n%v", sum.After)
	}
	if out := r.Exec("EXTRA=yes"); out.Stdout != "7 yes\n" || out.Status != 3 || r.Output.Status != 3 {
		t.Errorf("the program gave %v, then %v", r.Output, out)
	}
}

func TestRunCatchesAMiscompile(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t))
	t.Setenv("GIMBAL_UPDATE", "")
	expectFailures(t, func(t testing.TB) {
		config.Run(t, swapping((*ir.Builder).Mul), "testdata/mask.c").Golden("testdata/mask.golden")
	}, "swap changed what the program does", "the IR has changed")
}

func TestGoldenIsWrittenOnlyOnRequest(t *testing.T) {
	config, dir := testenv.Passtest(t, testenv.GCC(t)), testenv.NewDir(t, nil)
	check := func(t testing.TB) {
		config.Compile(t, swapping((*ir.Builder).Add), "testdata/mask.c").Golden(dir.Join("new"))
	}
	t.Setenv("GIMBAL_UPDATE", "")
	expectFailures(t, check, "is missing; run the test with GIMBAL_UPDATE=1")
	t.Setenv("GIMBAL_UPDATE", "1")
	check(t)
	if got, want := dir.Read("new"), testenv.ReadFile(t, "testdata/mask.golden"); got != want {
		t.Errorf("wrote\n%s\nwant\n%s", got, want)
	}
	t.Setenv("GIMBAL_UPDATE", "")
	dir.Write("new", "\uFEFF"+strings.ReplaceAll(dir.Read("new"), "\n", "\r\n"))
	check(t)
}

func TestWants(t *testing.T) {
	for name, test := range map[string]struct {
		body     string
		failures []string
	}{
		"met":           {body: "a(); // want \"calls a\"\r\nb(); /* want `calls \\w` */"},
		"loose first":   {body: `a(); b(); // want "calls" "calls a"`},
		"an error":      {body: `fatal(); // want "fatal"`},
		"in a string":   {body: `volatile char q = '"'; const char *s = "// want \"x\""; // we want "none"`},
		"surplus":       {`a(); a(); // want "calls a"`, []string{"x.c:3:6: unexpected warning: calls a"}},
		"missing":       {`a(); // want "a" "b"`, []string{"x.c:3: no finding matches `b`"}},
		"wrong line":    {"a();\n// want \"a\"", []string{"unexpected", "x.c:4: no finding"}},
		"bad pattern":   {`a(); // want "("`, []string{"x.c:3: error parsing regexp"}},
		"bad quoting":   {`a(); // want "a" b`, []string{"x.c:3: want takes Go strings"}},
		"bad source":    {`a()`, []string{"expected ';'"}},
		"pass gives up": {`trouble();`, []string{"cannot go on"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config := testenv.Passtest(t, testenv.GCC(t))
			dir := testenv.NewDir(t, map[string]string{
				"x.c": "\uFEFFvoid a(void), b(void), fatal(void), trouble(void);\nvoid f(void) {\n" + test.body + "\n}\n",
			})
			expectFailures(t, func(t testing.TB) { config.Compile(t, calls, dir.Join("x.c")) }, test.failures...)
		})
	}
}

func TestAPassThatNeverRanFails(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t), "-O0")
	config.Options = "at=after:loop"
	expectFailures(t, func(t testing.TB) { config.Compile(t, calls, "testdata/mask.c") }, "calls did not run")
}

func TestRunLinksCWithCxxUnderLTO(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t), "-O2", "-flto")
	config.Options = "at=late"
	dir := testenv.NewDir(t, map[string]string{
		"a.c":   "__attribute__((noipa)) int sum(int new, int b) { return new + b; }",
		"b.cpp": `extern "C" int sum(int, int); int main() { try { throw sum(40, 2); } catch (int n) { return n; } }`,
	})
	r := config.Run(t, swapping((*ir.Builder).Add), dir.Join("a.c"), dir.Join("b.cpp"))
	if !slices.Equal(r.Changed(), []string{"sum"}) || r.Output.Status != 42 {
		t.Errorf("changed %v, and the program gave %v", r.Changed(), r.Output)
	}
}

func TestAPassThatKeepsStateFails(t *testing.T) {
	var serial atomic.Int32
	numbering := &pass.Pass{Name: "numbering", Run: func(c *pass.Context, _ *ir.Func) error {
		c.Count("probe", int(serial.Add(1)))
		return nil
	}}
	config := testenv.Passtest(t, testenv.GCC(t))
	expectFailures(t, func(t testing.TB) { config.Compile(t, numbering, "testdata/mask.c") }, `it is not deterministic, since two runs gave different replies: the counter "probe"`)
}
