package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// buildLibrary builds a workload at -j8 with all three passes.
func buildLibrary(t *testing.T, name string, c testenv.Compiler, units int) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, nil)
	flags := []string{"-fchecking"}
	if !testenv.IsLong() {
		flags = append(flags, "-O0") // in place of -O2
	}
	build, err := workload.New(t.Context(), name, workload.Options{Dir: d.Path, CC: c.CC, Jobs: 8, Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	_, r := run(t, d, allThree, build.Command...)
	if r.Units != units || r.changed("lower-switch") == 0 {
		t.Errorf("want %d units, and switches lowered: %+v", units, r)
	}
	return d
}

// slowBeyondGCC12 leaves the other compilers to 'make test-long'.
func slowBeyondGCC12(t *testing.T, c testenv.Compiler) {
	t.Helper()
	if c != testenv.GCC(t) {
		testenv.Long(t)
	}
}

func TestStb(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "/usr/include/stb")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		slowBeyondGCC12(t, c)
		testenv.UseStb(t, buildLibrary(t, "stb", c, 15), c.CC)
	})
}

func TestGoogletestSamplesPass(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cmake", "/usr/src/googletest")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		slowBeyondGCC12(t, c)
		d := buildLibrary(t, "googletest", c, 16)
		samples, _ := filepath.Glob(d.Join("googletest/sample*_unittest"))
		if len(samples) != 10 {
			t.Errorf("%d samples, want 10", len(samples))
		}
		for _, sample := range samples {
			if out := d.Run(sample).OK().Stdout; !strings.Contains(out, "[  PASSED  ]") {
				t.Errorf("%s:\n%s", sample, out)
			}
		}
	})
}
