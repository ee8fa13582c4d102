package hooks_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/loopchecks"
	"github.com/gimbal-gcc/gimbal/passes/tracepointers"
)

func builtInHooks() []string {
	return []string{"burst-loads,all=true", "fail-calls,names=malloc+calloc+strlen", "loop-checks", "trace-pointers"}
}

func TestOperandFoldsThroughALocalStruct(t *testing.T) {
	if r := testenv.Passtest(t, testenv.GCC(t), "-O2").Run(t, tracepointers.Pass, "testdata/folding/local_struct.c"); r.Output.Stdout != "4\n" {
		t.Error(r.Output)
	}
}

func checkFolding(t *testing.T, cc, at string, passes []string, flags ...string) {
	d := copyOf(t, "testdata/folding")
	d.Gimbal(slices.Concat(run(at, passes...), []string{cc, "-fchecking", "-Wall", "-Werror", "kinds.c"}, flags)...).OK()
	if got, want := d.Run("./a.out").OK().Stdout, "1 2 3 4 5 6 7 8 9 10 11 12\n"; got != want {
		t.Errorf("%s at %s with %v printed %q, want %q", cc, at, flags, got, want)
	}
}

func TestConstantsStillFold(t *testing.T) {
	checkFolding(t, testenv.GCC(t).CC, "early", withHooks(), "-O2")

	config := testenv.Passtest(t, testenv.GCC(t), "-O2")
	config.Options = "hook=on_pointer"
	if got := config.Compile(t, tracepointers.Pass, "testdata/folding/kinds.c").Changed(); !slices.Contains(got, "sturdy") {
		t.Errorf("changed only %v", got)
	}
}

func TestConstantsStillFoldEverywhere(t *testing.T) {
	testenv.Long(t)
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, at := range []string{"early", "after:einline", "before:pre", "late"} {
			checkFolding(t, c.CC, at, withHooks(), "-O2", "-g")
			checkFolding(t, c.CC, at, builtInHooks(), "-O3")
		}
		checkFolding(t, c.CC, "early", append(withoutHooks(), withHooks()...), "-O2")
	})
}

func TestFortifiedCodeKeepsItsChecks(t *testing.T) {
	d := copyOf(t, "testdata/folding")
	d.Gimbal(append(run("early", builtInHooks()...), testenv.GCC(t).CC, "-fchecking", "-O2", "-D_FORTIFY_SOURCE=2", "sizes.c")...).OK()
	if got := d.Run("./a.out").OK().Stdout; got != "10 20 30\n" {
		t.Errorf("the sizes are %q", got)
	}
	d.Run("./a.out", strings.Repeat("x", 20)).Fails().Says("buffer overflow detected")
	if out := d.Run("env", "GIMBAL_FAIL=2", "./a.out").Says("fails the call to calloc"); out.Status != 3 {
		t.Errorf("the failed call was not seen: status %d", out.Status)
	}
}

func TestFortifiedWrappersAreStillInlined(t *testing.T) {
	for _, flags := range [][]string{{"-Os"}, {"-Os", "-flto"}} {
		d := copyOf(t, "testdata/folding")
		d.Gimbal(slices.Concat(run("early", builtInHooks()...), []string{testenv.GCC(t).CC, "-fchecking", "-D_FORTIFY_SOURCE=2", "wrappers.c"}, flags)...).OK()
		for _, wrapper := range []string{"allocate", "copy"} {
			d.Run("./a.out", wrapper).Fails().Says("buffer overflow detected")
		}
		d.Run("env", "GIMBAL_FAIL=1", "./a.out", "allocate").Says("fails the call to malloc")
	}
}

func TestInliningDoesNotMultiplyHooks(t *testing.T) {
	source := "static inline void f0(char *p) { char *next = p + 1; (void)next; }\n"
	for n := range 24 {
		source += fmt.Sprintf("static inline void f%d(char *p) { f%d(p), f%[2]d(p); }\n", n+1, n)
	}
	d := testenv.NewDir(t, map[string]string{"twice.c": source + "void top(char *p) { f24(p); }\n"})
	d.Gimbal(append(run("early", "trace-pointers"), testenv.GCC(t).CC, "-O2", "-S", "twice.c")...).OK()
	if calls := strings.Count(d.Read("twice.s"), "__gimbal_trace_pointer"); calls > 2000 {
		t.Errorf("%d calls of the hook", calls)
	}
}

func TestLoopsThatSpareASymbolStillUnroll(t *testing.T) {
	testenv.NeedIA32(t)
	for _, flags := range []string{"-O2 -fno-pic " + testenv.IA32, "-Os"} {
		d := copyOf(t, "testdata/folding")
		command := slices.Concat([]string{testenv.GCC(t).CC, "-fchecking", "-c", "unrolled.c"}, strings.Fields(flags))
		d.Run(command[0], command[1:]...).OK()
		plain := strings.Fields(d.Run("nm", "-uj", "unrolled.o").OK().Stdout)
		d.Gimbal(append(run("early", "loop-checks", "trace-pointers"), command...)...).OK()
		hooked := strings.Fields(d.Run("nm", "-uj", "unrolled.o").OK().Stdout)
		for _, symbol := range []string{"__udivdi3", "pow", "sqrt", "bad_sum"} {
			if slices.Contains(hooked, symbol) && !slices.Contains(plain, symbol) {
				t.Errorf("with %s the object needs %s", flags, symbol)
			}
		}
	}
}

func TestOrdinaryLoopsNeedNotFold(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O2").Compile(t, loopchecks.Pass, "testdata/folding/ordinary.c")
	if len(r.Counters) != 1 || r.Counters["checks on a back edge"] != 11 {
		t.Errorf("counted %v", r.Counters)
	}
}

func TestSwitchStillFolds(t *testing.T) {
	passes := run("early", "lower-switch,all=true", "split-critical-edges", "clean-phis")
	copyOf(t, "testdata/folding").Gimbal(append(passes, testenv.GCC(t).CC, "-fchecking", "-Os", "-c", "switch.c")...).OK().
		Says("declined: function that must fold to a constant")
}

func TestTailCallsStayJumps(t *testing.T) {
	for _, at := range []string{"early", "late"} {
		d := copyOf(t, "testdata/tail")
		passes := run(at, "fail-calls,names=odd+even", "loop-checks", "trace-pointers")
		d.Gimbal(append(passes, testenv.GCC(t).CC, "-fchecking", "-O2", "even.c", "odd.c")...).OK().Says("declined: pointer after a tail call")
		d.Run("./a.out").OK()
		d.Run("env", "GIMBAL_FAIL=2", "./a.out").Fails().Says("fails the call to")
	}
}

func TestMappedPathsStayOutOfTheObject(t *testing.T) {
	for _, option := range []string{"-ffile-prefix-map", "-fmacro-prefix-map"} {
		var objects []string
		for range 2 {
			d := testenv.NewDir(t, map[string]string{
				"next.h": "void *malloc(unsigned long);\nstatic inline char *next(void) { return malloc(1); }\n",
				"sum.c":  "#include \"next.h\"\nint sum(const int *p, int n) { int s = *next(); for (int i = 0; i < n; i++) s += p[i]; return s; }\n",
			})
			d.Gimbal(append(run("early", builtInHooks()...), testenv.GCC(t).CC, option+"="+d.Path+"=.", "-c", d.Join("sum.c"))...).OK()
			objects = append(objects, d.Read("sum.o"))
		}
		if objects[0] != objects[1] || !strings.Contains(objects[0], "\x00./next.h:2:") || !strings.Contains(objects[0], "./sum.c:2:") {
			t.Errorf("with %s the objects differ, or lack the mapped names", option)
		}
	}
}

func TestBitIntIsPassedOver(t *testing.T) {
	for _, c := range testenv.CondaCompilers(t) {
		for _, at := range []string{"early", "after:einline", "before:pre", "late"} {
			if at != "before:pre" && at != "early" && !testenv.IsLong() {
				continue
			}
			d := copyOf(t, "testdata")
			passes := slices.Concat([]string{"clean-phis", "split-critical-edges", "fail-calls,names=wide"}, builtInHooks())
			d.Gimbal(append(run(at, passes...), c.CC, "-fchecking", "-O2", "bitint.c")...).OK()
			if got := d.Run("./a.out").OK().Stdout; got != "2 1 10 20 7\n" {
				t.Errorf("at %s it printed %q", at, got)
			}
		}
	}
}

func TestNoNewWarning(t *testing.T) {
	check := func(t *testing.T, c testenv.Compiler, at string, passes []string, flags ...string) {
		command := []string{c.CC, "-fchecking", "-O2", "-Wall", "-Wextra", "-Werror", "-c", "quiet.c"}
		copyOf(t, "testdata").Gimbal(slices.Concat(run(at, passes...), command, flags)...).OK()
	}
	check(t, testenv.GCC(t), "early", builtInHooks())
	if testenv.IsLong() {
		testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
			for _, at := range []string{"early", "before:pre", "late"} {
				check(t, c, at, builtInHooks())
				check(t, c, at, withHooks(), "-Wno-array-bounds")
			}
		})
	}
}

func TestNoNewWarningFromCostOrDeadCode(t *testing.T) {
	passes := run("early", "fail-calls,names=step", "loop-checks", "trace-pointers")
	command := strings.Fields("-fchecking -Os -Wall -Wextra -Winline -Werror -c small.c")
	copyOf(t, "testdata").Gimbal(slices.Concat(passes, []string{testenv.GCC(t).CC}, command)...).OK()
}

func TestTraceAddsNoRace(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O1", "-fsanitize=thread").Compile(t, tracepointers.Pass, "testdata/exchange.c")
	if r.Counters["declined: result in memory that may not be read"] != 1 || r.Counters["hooks"] == 0 {
		t.Errorf("counted %v", r.Counters)
	}
}
