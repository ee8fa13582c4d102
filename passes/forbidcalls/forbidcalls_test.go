package forbidcalls_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/passes/forbidcalls"
)

func TestWarnsAtEachCall(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for file, names := range map[string]string{"calls.c": "gets+system+real_name", "calls.cpp": "io::File::open+abort+_Z5twicei"} {
			for _, level := range []string{"-O0", "-O2"} {
				cfg := testenv.Passtest(t, c, level)
				cfg.Options = "names=" + names
				cfg.Compile(t, forbidcalls.Pass, "testdata/"+file)
			}
		}
	})
}

func TestWerrorFailsTheCompileAndLeavesNoObject(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"x.c": "int system(const char *);\nint f(void) { return system(\"ls\"); }\n"})
	compile := []string{"run", "--pass", "forbid-calls,names=system", "--", testenv.GCC(t).CC, "-fchecking", "-c", "x.c"}
	d.Gimbal(append(compile, "-Werror")...).Fails().Says("x.c:2:22: error: call to forbidden function 'system'")
	d.Run("test", "-e", "x.o").Fails()
	d.Gimbal(compile...).OK().Says("x.c: In function 'f':", "x.c:2:22: warning: call to forbidden function 'system'")
	d.Gimbal(append(compile, "-fdiagnostics-format=json")...).OK().Says(`"kind": "warning"`, `"line": 2`)
}

func TestFoldedCallsAreFoundAndTheObjectStays(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		levels := [][]string{{"-O0"}, {"-O2", "-g", "-D_FORTIFY_SOURCE=2"}}
		for n, file := range []string{"folded.c", "parsed.c", "folded.cpp"} {
			for m, level := range levels {
				if c != testenv.GCC(t) && n%2 == m && !testenv.IsLong() {
					continue
				}
				cfg := testenv.Passtest(t, c, append(level, "-fopenmp", "-w")...)
				cfg.Options = "names=strcpy+strcat+sprintf+printf+memmove+square+abs"
				if file == "parsed.c" {
					cfg.Options += "+strlen"
				}
				path, plain := filepath.Join("testdata", file), filepath.Join(t.TempDir(), "plain.o")
				r := cfg.Compile(t, forbidcalls.Pass, path)
				if out, err := exec.Command(c.For(file), append(cfg.Flags, "-fchecking", "-c", path, "-o", plain)...).CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
				if testenv.ReadFile(t, r.File) != testenv.ReadFile(t, plain) {
					t.Errorf("%s at %v is not plain GCC's object", file, level)
				}
			}
		}
	})
}

func TestSaysWhichNamesItMayMiss(t *testing.T) {
	d := testenv.NewDir(t, map[string]string{"x.c": "int f(void) { return 0; }\n", "x.cpp": "int g() { return 0; }\n"})
	d.Gimbal("run", "--pass", "forbid-calls,names=isdigit+sqrtf+strcpy", "--report", "report.json", "--", testenv.GCC(t).CC, "-S", "x.c", "x.cpp").OK().Says("sqrtf may be missed")
	testenv.Equal(t, "the counters", d.Report().Passes[0].Counters, map[string]int64{
		"functions in which a call to isdigit may be missed: it may be a macro":                       2,
		"functions in which a call to sqrtf may be missed: C++ evaluates one with constant arguments": 1,
	})
}
