package lintcalls

import (
	"fmt"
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

func TestAFaultBehindALongChainOfCallsIsFound(t *testing.T) {
	source := "static int f0(int *p) { return *p; }\n"
	for n := 1; n <= 1000; n++ {
		source += fmt.Sprintf("static int f%d(int *p) { int v = *p; return f%d(&v); }\n", n, n-1)
	}
	source += "static int after(int *p) { int v = 0; f1000(&v); return p[1]; }\n" +
		"int top(int x) { return after(&x); } // want `argument 1 is too small`\n"
	d := testenv.NewDir(t, map[string]string{"chain.c": source})
	if r := testenv.Passtest(t, testenv.GCC(t), "-flto").Compile(t, Pass, d.Join("chain.c")); len(r.Counters) > 0 {
		t.Errorf("some calls were cut short: %v", r.Counters)
	}
}

func TestCallsThatAreCutShortAreCounted(t *testing.T) {
	source := "static int spin(int *p) { for (;;) *p = 0; }\nint x;\n"
	for n := range 20 {
		source += fmt.Sprintf("void f%d(void) { spin(&x); }\n", n)
	}
	source += "static int next(int *p) { return p[1]; }\nint last(void) { return next(&x); } // want `too small`\n"
	d := testenv.NewDir(t, map[string]string{"spin.c": source})
	r := testenv.Passtest(t, testenv.GCC(t)).Compile(t, Pass, d.Join("spin.c"))
	testenv.Equal(t, "the calls cut short", r.Counters[cutShort], 20-spareSteps/(maxSteps-minSteps))
}
