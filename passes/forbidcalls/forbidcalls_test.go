package forbidcalls_test

import (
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
