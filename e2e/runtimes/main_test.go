// Package runtimes_test tests the C source that passes bring along, as it is compiled into real units.
package runtimes_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type project struct {
	*testenv.Dir
	cc string
}

func newProject(t *testing.T, cc string) project {
	d := testenv.NewDir(t, map[string]string{"empty.c": "int main(void) { return 0; }\n"})
	if err := os.CopyFS(d.Path, os.DirFS("testdata")); err != nil {
		t.Fatal(err)
	}
	return project{d, cc}
}

// compile runs the compiler under passes. Both are lists of words.
func (p project) compile(passes, args string) testenv.Result {
	run := []string{"run"}
	for _, pass := range strings.Fields(passes) {
		run = append(run, "--pass", pass)
	}
	return p.Gimbal(slices.Concat(run, []string{"--", p.cc, "-fchecking"}, strings.Fields(args))...)
}

// output runs the program, with variables given as NAME=VALUE.
func (p project) output(env ...string) string {
	return p.Run("env", append(env, "./a.out")...).OK().Quiet().Stdout
}

// use returns the pass in testdata/use, with options.
func use(t *testing.T, options string) string {
	return testenv.Build(t, "./e2e/runtimes/testdata/use") + "," + options
}

func newest(t *testing.T) string {
	all := testenv.Compilers(t)
	return all[len(all)-1].CC
}
