package hooks_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/loopchecks"
	"github.com/gimbal-gcc/gimbal/passes/splitcriticaledges"
	"github.com/gimbal-gcc/gimbal/passes/tracepointers"
)

func copyOf(t *testing.T, dir string) *testenv.Dir {
	d := testenv.NewDir(t, nil)
	if err := os.CopyFS(d.Path, os.DirFS(dir)); err != nil {
		t.Fatal(err)
	}
	return d
}

// run is the start of a call of gimbal, up to the build's command.
func run(at string, passes ...string) []string {
	args := []string{"run"}
	for _, p := range passes {
		args = append(args, "--pass", p+",at="+at)
	}
	return append(args, "--")
}

func TestBuildNeedsNoChange(t *testing.T) {
	type build struct {
		testenv.Compiler
		goal, at, flags string
	}
	gcc, all := testenv.GCC(t), testenv.Compilers(t)
	for _, b := range []build{
		{gcc, "dynamic", "early", "-O0"},
		{gcc, "dynamic", "early", "-O2 -g -flto -flto-partition=max"},
		{gcc, "dynamic", "late", "-O2 -flto"},
		{gcc, "static", "early", "-O2 -flto"},
		{gcc, "static", "late", "-O2 -ffunction-sections"},
		{all[len(all)-1], "dynamic", "early", "-O2 -flto"},
	} {
		t.Run(strings.Join([]string{b.Name, b.goal, b.at, b.flags}, " "), func(t *testing.T) {
			t.Parallel()
			d := copyOf(t, "testdata/project")
			d.Gimbal(append(run(b.at, "loop-checks", "fail-calls,names=malloc", "trace-pointers"),
				"make", b.goal, "CC="+b.CC, "CXX="+b.CXX, "AR="+strings.Replace(b.CXX, "g++", "gcc-ar", 1), "EXTRA="+b.flags)...).OK()
			checkProject(t, d)
		})
	}
}

// checkProject expects one count for the whole process, whatever modules and threads it has.
func checkProject(t *testing.T, d *testenv.Dir) {
	const fine = "ok\nok\nok\nok\n"
	for _, command := range []string{
		"./program", "./program threads", "GIMBAL_FUEL=400000 ./program threads", "GIMBAL_FAIL=5 ./program", "GIMBAL_TRACE=trace ./program threads",
	} {
		if got := d.Run("env", strings.Fields(command)...).OK().Quiet().Stdout; got != fine {
			t.Errorf("%s printed\n%s", command, got)
		}
	}
	for _, part := range []string{"object", "archive", "shared", "plugin"} {
		if trace := d.Read("trace"); !strings.Contains(trace, " in "+part+"\n") {
			t.Errorf("the trace lacks %s:\n%s", part, trace)
		}
	}
	d.Run("env", "GIMBAL_FUEL=399990", "./program").Fails().Says("ran out in the loop at part.c:11:", "in plugin")
	d.Run("env", "GIMBAL_FUEL=399990", "./program", "threads").Fails().Says("ran out")
	if got := d.Run("env", "GIMBAL_FAIL=3", "./program").OK().Says("in shared").Stdout; got != "ok\nok\nfailed\nok\n" {
		t.Errorf("the third call did not fail:\n%s", got)
	}
	if got := d.Run("env", "GIMBAL_FAIL=4", "./program", "threads").OK().Stdout; strings.Count(got, "failed") != 1 {
		t.Errorf("not exactly one thread's call failed:\n%s", got)
	}
}

func TestUsersHooks(t *testing.T) {
	for _, build := range []string{"early -O0", "early -O2 -flto", "late -O2 -flto"} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			d, words := copyOf(t, "testdata"), strings.Fields(build)
			for p, want := range map[string]string{
				"loop-checks,hook=on_loop":             "loop in spin\nloop in spin\nbc\n1\n",
				"trace-pointers,hook=on_pointer":       "pointer to bc\nbc\n1\n",
				"fail-calls,names=getpid,hook=on_call": "bc\ncall to getpid\n0\n",
			} {
				d.Gimbal(slices.Concat(run(words[0], p), []string{testenv.GCC(t).CC, "-fchecking", "-Wall", "-Werror", "hooked.c", "hooks.c"}, words[1:])...).OK()
				if got := d.Run("./a.out").OK().Stdout; got != want {
					t.Errorf("%s: printed\n%swant\n%s", p, got, want)
				}
				if strings.Contains(d.Read("a.out"), "GIMBAL_") {
					t.Errorf("%s: the built-in hook is linked in too", p)
				}
			}
		})
	}
}

func TestBadHookIsRefused(t *testing.T) {
	copyOf(t, "testdata").Gimbal(append(run("early", "loop-checks,hook=my::check"), testenv.GCC(t).CC, "-c", "hooked.c")...).
		Fails().Says("hook=my::check is not the name of a C function")
}

func TestNakedFunctionsAndResolversAreLeftAlone(t *testing.T) {
	for _, p := range []*pass.Pass{loopchecks.Pass, tracepointers.Pass, splitcriticaledges.Pass} {
		for _, link := range []string{"-pie", "-static"} {
			t.Run(p.Name+link, func(t *testing.T) {
				t.Parallel()
				r := testenv.Passtest(t, testenv.GCC(t), "-O2", link).Run(t, p, "testdata/untouchable.c")
				if r.Func("seven").Changed || r.Func("resolve").Changed ||
					r.Counters["declined: naked function"] != 1 || r.Counters["declined: ifunc resolver"] != 1 {
					t.Errorf("changed %v, and counted %v", r.Changed(), r.Counters)
				}
				if out := r.Exec("GIMBAL_FUEL=1000", "GIMBAL_TRACE="+os.DevNull); out != r.Output || out.Stdout != "7 8\n" {
					t.Errorf("with the variables set: %v", out)
				}
			})
		}
	}
}
