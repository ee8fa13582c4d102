package resources

import (
	"fmt"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestAcrossFiles(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0", "-w").Run(t, Pass, "testdata/memory.c", "testdata/locks.c", "testdata/lib.c")
	})
}

func TestWhenFortified(t *testing.T) {
	testenv.Passtest(t, testenv.GCC(t), "-O2", "-D_FORTIFY_SOURCE=2", "-w").Run(t, Pass, "testdata/memory.c", "testdata/locks.c", "testdata/lib.c")
}

func TestIdioms(t *testing.T) {
	for _, flag := range []string{"-O0", "-flto"} {
		testenv.Passtest(t, testenv.GCC(t), flag, "-w").Compile(t, Pass, "testdata/idioms.c")
	}
}

func TestCXX(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0", "-w").Compile(t, Pass, "testdata/objects.cpp")
	})
}

func TestKernelAndRules(t *testing.T) {
	config := testenv.Passtest(t, testenv.GCC(t), "-O2", "-ffreestanding")
	config.Options = "rules=testdata/kernel.rules"
	r := config.Compile(t, Pass, "testdata/kernel.c")
	testenv.Equal(t, "the counters", r.Counters, map[string]int{"functions": 8, "allocations": 1, "frees": 4, "locks": 3, "unlocks": 5})
}

func TestGivingUpIsCounted(t *testing.T) {
	source := "void free(void *); int g(void); void f(char **p) {\n"
	for n := range 12 {
		source += fmt.Sprintf("if (g()) free(p[%d]);\n", n)
	}
	d := testenv.NewDir(t, map[string]string{"paths.c": source + "*p[11] = 0; } // want `is used after`\n"})
	r := testenv.Passtest(t, testenv.GCC(t)).Compile(t, Pass, d.Join("paths.c"))
	testenv.Equal(t, "the functions cut short", r.Counters["cut short: too many paths"], 1)
}
