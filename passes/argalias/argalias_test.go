package argalias

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestAliases(t *testing.T) {
	check := func(t *testing.T, c testenv.Compiler, level string) {
		config := testenv.Passtest(t, c, level)
		config.Compile(t, Pass, "testdata/objects.cpp")
		config.Options = "explain=true"
		config.Compile(t, Pass, "testdata/aliases.c")
		config.Compile(t, Pass, "testdata/allocators.c")
	}
	check(t, testenv.GCC(t), "-O2")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) { check(t, c, "-O0") })
}

func TestManyParametersAreNamedAndTheirPairsCounted(t *testing.T) {
	r := testenv.Passtest(t, testenv.GCC(t)).Compile(t, Pass, "testdata/many.c")
	testenv.Equal(t, "the pairs of 18, less two, in two functions", r.Counters["pairs that never alias"], 2*(18*17/2-2))
}
