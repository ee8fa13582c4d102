package hooks_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/loopchecks"
	"github.com/gimbal-gcc/gimbal/passes/tracepointers"
)

const declinedForRegister = "declined: a register variable is live"

// withHooks has every pass that adds calls, with the hooks that the test programs define.
func withHooks() []string {
	return []string{"burst-loads,hook=on_burst", "fail-calls,names=strlen+count_down,hook=on_call", "loop-checks,hook=on_loop", "trace-pointers,hook=on_pointer"}
}

// withoutHooks has the other passes that rewrite.
func withoutHooks() []string {
	return []string{
		"promote-args,all=true", "return-out-args,all=true", "drop-returns,all=true", "specialize,all=true", "lower-switch,all=true", "licm,all=true",
		"split-loops,all=true", "interchange-loops,all=true", "hoist-extends,all=true", "clean-phis", "split-critical-edges",
	}
}

func TestSystemCallsKeepTheirArguments(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t), "-O2")
	if r := config.Run(t, tracepointers.Pass, "testdata/registers/syscall.c"); r.Output.Stdout != "hello\n6\n" || r.Counters[declinedForRegister] != 1 {
		t.Errorf("%v, and counted %v", r.Output, r.Counters)
	}
	if r := config.Run(t, loopchecks.Pass, "testdata/registers/loop.c"); r.Output.Stdout != "hello\nhello\n6\n" || r.Counters[declinedForRegister] != 1 {
		t.Errorf("%v, and counted %v", r.Output, r.Counters)
	}
}

func checkRegisterVariables(t *testing.T, cc, build string, passes []string, runner ...string) {
	t.Run(cc[strings.LastIndex(cc, "/")+1:]+" "+build, func(t *testing.T) {
		t.Parallel()
		d, words := copyOf(t, "testdata/registers"), strings.Fields(build)
		d.Gimbal(slices.Concat(run(words[0], passes...), []string{cc, "-fchecking", "kinds.c"}, words[1:])...).OK().Says(declinedForRegister)
		const want = "3 2 10 6 11 27 39 40 42 9 6\n"
		if got := d.Run("env", slices.Concat([]string{"HOOKS=1"}, runner, []string{"./a.out"})...).OK().Stdout; got != want {
			t.Errorf("printed %q, want %q", got, want)
		}
	})
}

func TestRegisterVariablesKeepTheirValues(t *testing.T) {
	for _, build := range []string{"early -O0", "early -O2 -g", "late -O2 -m32"} {
		checkRegisterVariables(t, testenv.GCC(t).CC, build, withHooks())
	}
}

func TestRegisterVariablesEverywhere(t *testing.T) {
	testenv.Long(t)
	const cross, sysroot = "aarch64-linux-gnu-gcc-12", "/usr/aarch64-linux-gnu"
	testenv.Need(t, cross, "qemu-aarch64", sysroot+"/lib/crt1.o")
	for _, build := range []string{"early -O0", "early -O2", "early -Os -flto", "late -O0", "late -O3 -g", "before:pre -O2"} {
		passes := withHooks()
		if strings.HasPrefix(build, "early") {
			passes = append(withoutHooks(), passes...)
		}
		for _, c := range testenv.Compilers(t) {
			checkRegisterVariables(t, c.CC, build, passes)
		}
		checkRegisterVariables(t, testenv.GCC(t).CC, build+" -m32", passes)
		checkRegisterVariables(t, cross, build, passes, "qemu-aarch64", "-L", sysroot)
	}
}

func TestRegisterVariablesUnderLTO(t *testing.T) {
	d := copyOf(t, "testdata/registers")
	d.Gimbal(append(run("early", "trace-pointers"), testenv.GCC(t).CC, "-fchecking", "-O2", "-flto", "-fexceptions", "linked.c", "linked_callee.c")...).OK()
	testenv.Equal(t, "output", d.Run("./a.out").OK().Stdout, "7 7 320\n")
}

func TestGlobalRegisterVariable(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O2", "-w").Run(t, loopchecks.Pass, "testdata/registers/global.c")
	if r.Output.Status != 0 || r.Counters[declinedForRegister] != 1 {
		t.Errorf("%v, and counted %v", r.Output, r.Counters)
	}
	// Calls keep these two.
	d := testenv.NewDir(t, map[string]string{"kept.c": `register long total __asm__("r15");
		char *top(int n) { register char *sp __asm__("rsp"); while (n--) total += n; return sp; }`})
	if r := testenv.Passtest(t, testenv.GCC(t), "-O2").Compile(t, loopchecks.Pass, d.Join("kept.c")); r.Counters["checks on a back edge"] != 1 {
		t.Errorf("counted %v", r.Counters)
	}
}
