package engine

// The test binary doubles as the server of a pass that misbehaves on request.

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		pass.Serve(scripted())
	}
	testenv.Main(m)
}

// scripted turns each addition into a subtraction, and only then does what the
// function's name tells it, so that there is half an edit to leak.
func scripted() *pass.Pass {
	return &pass.Pass{Name: "scripted", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		e.Count("seen", 1)
		for add := range fn.InstrsOf(ir.Add) {
			e.Replace(add, e.Before(add).Sub(add.Arg(0), add.Arg(1)))
		}
		switch order, _, _ := strings.Cut(fn.Name(), "_"); order {
		case "refuses":
			return errors.New("100% unwilling %s")
		case "panics":
			panic("oh no")
		case "exits":
			fmt.Fprintln(os.Stderr, "my last words")
			os.Exit(3)
		case "chatters":
			fmt.Print(strings.Repeat("chatter on stdout\n", 10_000))
			fmt.Fprintln(os.Stderr, "chatter on stderr")
		case "signals": // through a named pipe, and then hangs
			_ = os.WriteFile("inside", fmt.Append(nil, os.Getpid()), 0)
			fallthrough
		case "hangs":
			<-make(chan struct{})
		case "botches":
			first := slices.Collect(fn.Instrs())[0]
			e.SetArg(first, 0, first.Result())
		}
		return nil
	}}
}

// source defines functions that add their arguments, one a line.
func source(functions ...string) (text string) {
	for _, name := range functions {
		text += fmt.Sprintf("int %s(int a, int b) { return a + b; }\n", name)
	}
	return text
}

// compile is the end of a command line that compiles to an object.
func compile(t *testing.T, more ...string) []string {
	return slices.Concat([]string{"--", testenv.GCC(t).CC, "-fchecking", "-c"}, more)
}

// project makes a directory of sources, with a Makefile.
func project(t *testing.T, sources map[string]string) *testenv.Dir {
	t.Parallel()
	dir := testenv.NewDir(t, sources)
	dir.Write("Makefile", "CC = "+testenv.GCC(t).CC+"\nCFLAGS = -fchecking\nall: $(patsubst %.c,%.o,$(wildcard *.c))\n")
	return dir
}

// run runs a build, which starts at "--" among the arguments.
func run(dir *testenv.Dir, flags string, more ...string) testenv.Result {
	return dir.Gimbal(slices.Concat(strings.Fields("run --report report.json --log log "+flags), more)...)
}
