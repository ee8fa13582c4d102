package tracepointers_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
	"github.com/gimbal-gcc/gimbal/passes/tracepointers"
)

func TestTraceHasEachPointer(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, build := range [][2]string{{"-O0", "early"}, {"-O2", "late"}} {
			cfg := testenv.Passtest(t, c, build[0])
			cfg.Options = "at=" + build[1]
			r := cfg.Run(t, tracepointers.Pass, "testdata/pointers.cpp")
			file := filepath.Join(t.TempDir(), "trace")
			out := r.Exec("GIMBAL_TRACE="+file, "ADDRESSES=1")
			cells := strings.Fields(out.Stderr)
			if out.Status != 0 || out.Stdout != "caught\n" || len(cells) != 6 {
				t.Fatalf("%v: %v", build, out)
			}
			trace := testenv.ReadFile(t, file)
			for n, where := range []string{`15:\d+ in arithmetic`, `23:\d+ in phi`, `33:\d+ in throwing`, `38:\d+ in assembly`, `42:\d+ in load`} {
				if line := fmt.Sprintf(`(?m)^%s \S*pointers\.cpp:%s$`, cells[n+1], where); !regexp.MustCompile(line).MatchString(trace) {
					t.Errorf("%v: no line matches %s:\n%s", build, line, trace)
				}
			}
			if strings.Count(trace, "pointers.cpp:33:") != strings.Count(trace, cells[3]) {
				t.Errorf("%v: the call that threw yields nothing, but:\n%s", build, trace)
			}
			if r.Func("no_pointers").Changed || r.Func("cell").Changed {
				t.Errorf("%v: changed %v", build, r.Changed())
			}
		}
	})
}

func TestTraceFile(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t), "-O0").Run(t, tracepointers.Pass, "testdata/pointers.cpp")
	if r.Counters["declined: pointer that may be uninitialised"] != 1 {
		t.Errorf("counted %v", r.Counters)
	}
	d := testenv.NewDir(t, map[string]string{"trace": "earlier\n"})
	r.Exec("GIMBAL_TRACE=" + d.Join("trace"))
	if trace := d.Read("trace"); !strings.HasPrefix(trace, "earlier\n0x") {
		t.Errorf("the trace was not appended:\n%s", trace)
	}
	for path, cause := range map[string]string{d.Join("missing/trace"): "No such file or directory", d.Path: "Is a directory"} {
		want := passtest.Output{Status: 125, Stderr: "gimbal: cannot write GIMBAL_TRACE=" + path + ": " + cause + "\n"}
		if out := r.Exec("GIMBAL_TRACE=" + path); out != want {
			t.Errorf("got %v, want %v", out, want)
		}
	}
}

func TestMustTailCallIsDeclined(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"probe.c": "#if !__has_attribute(musttail)\n#error\n#endif\n"})
		if d.Run(c.CC, "-E", "probe.c").Status != 0 {
			testenv.Skip(t, testenv.NoMustTail)
		}
		for _, at := range []string{"early", "late"} {
			cfg := testenv.Passtest(t, c, "-O2")
			cfg.Options = "at=" + at
			r := cfg.Compile(t, tracepointers.Pass, "testdata/musttail.c")
			if r.Counters["hooks"] != 1 || r.Counters["declined: result of a musttail call"] == 0 {
				t.Errorf("%s: counted %v", at, r.Counters)
			}
		}
	})
}
