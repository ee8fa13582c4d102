package limits

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// unruly has no race detector, which would have its own ways to run out of memory.
func unruly(t *testing.T) string { return testenv.BuildPlain(t, "./e2e/limits/unruly") }

// source defines empty functions, one a line.
func source(functions ...string) (text string) {
	for _, name := range functions {
		text += fmt.Sprintf("void %s(void) {}\n", name)
	}
	return text
}

// project makes a directory with a Makefile, and a source for each function.
func project(t *testing.T, functions ...string) *testenv.Dir {
	t.Parallel()
	dir := testenv.NewDir(t, nil)
	for _, name := range functions {
		dir.Write(name+".c", source(name))
	}
	dir.Write("Makefile", "CC = "+testenv.GCC(t).CC+"\nall: $(patsubst %.c,%.o,$(wildcard *.c))\n")
	dir.Env = []string{"GIMBAL=" + testenv.Binary(t), "PASS=" + unruly(t)}
	return dir
}

// run runs the pass on a build, which starts at "--" among the arguments.
func run(t *testing.T, dir *testenv.Dir, args string) testenv.Result {
	return dir.Gimbal(slices.Concat([]string{"run", "--report", "report.json", "--log", "log", "--pass", unruly(t)}, strings.Fields(args))...)
}

// script runs a shell's commands, which find gimbal in $GIMBAL and the pass in $PASS.
func script(dir *testenv.Dir, commands string) testenv.Result { return dir.Run("bash", "-c", commands) }

// numbered returns so many names of functions that all misbehave alike.
func numbered(order string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(order, "_", i))
	}
	return names
}
