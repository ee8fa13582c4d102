package campaign

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const googletest = "/usr/src/googletest/googletest"

// googletestMakefile builds the library once. Samples 9 and 10 have a main of their own.
const googletestMakefile = `
VPATH = $(ROOT)/src:$(ROOT)/samples
CXXFLAGS = -fchecking -Wall -Werror -pthread -I$(ROOT) -I$(ROOT)/include $(LEVEL)
all: samples1to8 sample9 sample10
samples1to8: gtest_main.o sample1.o sample2.o sample4.o $(foreach n,1 2 3 4 5 6 7 8,sample$(n)_unittest.o)
sample9: sample9_unittest.o
sample10: sample10_unittest.o
samples1to8 sample9 sample10: gtest-all.o
	$(CXX) $(CXXFLAGS) $^ -o $@
`

// eachLibraryCell builds with the stack. That takes minutes for a cell, so unless
// told otherwise it has only GCC 12's at -O2.
func eachLibraryCell(t *testing.T, test func(t *testing.T, c cell, flags string)) {
	testenv.Long(t)
	chosen := product([]testenv.Compiler{testenv.GCC(t)}, stacked)
	if size() != "slice" {
		chosen = product(compilers(t), stacked)
	}
	for _, c := range chosen {
		if size() == "slice" && c.level.name != "O2" {
			continue
		}
		t.Run(c.String(), func(t *testing.T) {
			t.Parallel()
			test(t, c, c.level.flags[len(c.level.flags)-1])
		})
	}
}

func (c cell) buildLibrary(t *testing.T, d *testenv.Dir, command ...string) {
	sums := new(tally)
	sums.add(t, c, c.gimbal(d, command...))
	t.Log(sums)
}

func TestGoogletest(t *testing.T) {
	testenv.Need(t, googletest, "make")
	eachLibraryCell(t, func(t *testing.T, c cell, flags string) {
		d := testenv.NewDir(t, map[string]string{"Makefile": googletestMakefile})
		c.buildLibrary(t, d, "make", "ROOT="+googletest, "CXX="+c.compiler.CXX, "LEVEL="+flags)
		// Sample 9 shows a failing test on purpose, and still exits with 0.
		for name, tests := range map[string]int{"samples1to8": 48, "sample9": 2, "sample10": 2} {
			if out := d.Run("./" + name).OK().Stdout; !strings.Contains(out, fmt.Sprintf("[  PASSED  ] %d tests", tests)) {
				t.Errorf("%s did not pass %d tests:\n%s", name, tests, out)
			}
		}
		d.Run("env", "GIMBAL_FUEL=1000", "./samples1to8").Fails().Says("ran out in the loop at")
	})
}

func TestStb(t *testing.T) {
	testenv.Need(t, "/usr/include/stb", "make")
	eachLibraryCell(t, func(t *testing.T, c cell, flags string) {
		d := testenv.NewDir(t, nil)
		build, err := workload.New(t.Context(), "stb", workload.Options{Dir: d.Path, CC: c.compiler.CC, Jobs: 1, Flags: []string{"-fchecking", flags}})
		if err != nil {
			t.Fatal(err)
		}
		c.buildLibrary(t, d, build.Command...)
		// Late passes run at the link under -flto, and that is also where the hooks come in.
		testenv.UseStb(t, d, slices.Concat([]string{testenv.Binary(t), "run"}, c.passFlags(), []string{"--", c.compiler.CC, "-fchecking"}, strings.Fields(flags))...)
	})
}
