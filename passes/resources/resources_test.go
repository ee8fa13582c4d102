package resources

import (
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

func TestCXX(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0", "-w").Compile(t, Pass, "testdata/objects.cpp")
	})
}
