package failcalls_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
	"github.com/gimbal-gcc/gimbal/passes/failcalls"
)

func config(t *testing.T, options string, flags ...string) passtest.Config {
	cfg := testenv.Passtest(t, testenv.GCC(t), flags...)
	cfg.Options = options
	return cfg
}

func TestNthCallFails(t *testing.T) {
	const noMemory = ": Cannot allocate memory\n"
	runs := []struct{ call, stdout string }{
		{`malloc at \S*calls\.c:16:`, "made\nmalloc 0" + noMemory + "malloc 1\nwrite 5\nread 0\n"},
		{`malloc at \S*calls\.c:16:`, "made\nmalloc 1\nmalloc 0" + noMemory + "write 5\nread 0\n"},
		{`write at \S*calls\.c:17:`, "malloc 1\nmalloc 1\nwrite -1" + noMemory + "read 0\n"},
		{`read at \S*calls\.c:20:`, "made\nmalloc 1\nmalloc 1\nwrite 5\nread -1" + noMemory},
	}
	for _, build := range []string{"early -O0", "late -O0", "early -O2", "early -O2 -D_FORTIFY_SOURCE=2", "late -O2"} {
		t.Run(build, func(t *testing.T) {
			t.Parallel()
			words := strings.Fields(build)
			r := config(t, "names=malloc+write+read,at="+words[0], words[1:]...).Run(t, failcalls.Pass, "testdata/calls.c")
			for n, want := range runs {
				setting := fmt.Sprintf("GIMBAL_FAIL=%d", n+1)
				message := regexp.MustCompile("^gimbal: " + setting + " fails the call to " + want.call + `\d+ in main\n$`)
				if out := r.Exec(setting); out.Status != 0 || out.Stdout != want.stdout || !message.MatchString(out.Stderr) {
					t.Errorf("%s: %v", setting, out)
				}
			}
			if out := r.Exec("GIMBAL_FAIL=5"); out != r.Output {
				t.Errorf("there is no fifth call, but: %v", out)
			}
		})
	}
}

func TestValueAndErrno(t *testing.T) {
	r := config(t, "names=write,value=2,errno=EINTR", "-O2").Run(t, failcalls.Pass, "testdata/calls.c")
	if out := r.Exec("GIMBAL_FAIL=1"); !strings.Contains(out.Stdout, "write 2: Interrupted system call\n") {
		t.Error(out)
	}
	for _, bad := range []string{"0", "first", "1,2"} {
		want := passtest.Output{Status: 125, Stderr: "gimbal: GIMBAL_FAIL=" + bad + " is not the number of a call, counted from 1\n"}
		if out := r.Exec("GIMBAL_FAIL=" + bad); out != want {
			t.Errorf("got %v, want %v", out, want)
		}
	}
}

func TestCallThatMayThrow(t *testing.T) {
	r := config(t, "names=store::save", "-O2").Run(t, failcalls.Pass, "testdata/throwing.cpp")
	for setting, want := range map[string]string{
		"GIMBAL_FAIL=1": "saved: 0\ncleaned up\ncleaned up\nthrew\n",
		"GIMBAL_FAIL=2": "saved: 1\ncleaned up\nsaved: 0\ncleaned up\n",
	} {
		if out := r.Exec(setting); out.Stdout != want {
			t.Errorf("%s: %v", setting, out)
		}
	}
}

func TestCallsThatCannotFailAreNoted(t *testing.T) {
	r := config(t, "names=nothing+real+stop+always+twice+narrow,value=300").Compile(t, failcalls.Pass, "testdata/declined.c")
	if changed := r.Changed(); len(changed) > 0 {
		t.Errorf("changed %v", changed)
	}
}

func TestFailuresCauseNoWarnings(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		cfg := testenv.Passtest(t, c, "-O2", "-Wall", "-Wextra", "-Wnull-dereference", "-Werror")
		cfg.Options = "names=malloc+read+strdup"
		if r := cfg.Compile(t, failcalls.Pass, "testdata/careless.c"); r.Counters["calls"] != 5 {
			t.Errorf("counted %v", r.Counters)
		}
	})
}

func TestBadValueIsRefused(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"x.c": "int f(void); int g(void) { return f(); }"})
	d.Gimbal("run", "--pass", "fail-calls,names=f,value=null", "--", testenv.GCC(t).CC, "-c", "x.c").Fails().Says("value=null is not an integer")
}
