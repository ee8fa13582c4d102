package lintcalls

import (
	"runtime"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestSignatures(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86) // for its calling conventions
	}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-std=gnu17").Compile(t, Pass, "testdata/signatures.c")
	})
}

func TestBuffers(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0").Compile(t, Pass, "testdata/buffers.c")
	})
}

func TestBuffersWhenFortified(t *testing.T) {
	testenv.Passtest(t, testenv.GCC(t), "-O2", "-D_FORTIFY_SOURCE=2").Compile(t, Pass, "testdata/buffers.c")
}

func TestCXX(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-O0").Compile(t, Pass, "testdata/objects.cpp")
	})
}
