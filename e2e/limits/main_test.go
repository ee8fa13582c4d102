package limits

// The test binary doubles as the server of a pass that misbehaves on request.

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func TestMain(m *testing.M) {
	if os.Getenv(host.SocketVariable) != "" {
		pass.Serve(&pass.Pass{Name: "unruly", Run: misbehave})
	}
	testenv.Main(m)
}

// misbehave does what the function's name tells it, up to any underscore.
func misbehave(c *pass.Context, fn *ir.Func) error {
	switch order, _, _ := strings.Cut(fn.Name(), "_"); order {
	case "dawdles":
		time.Sleep(50 * time.Millisecond)
	case "recurses":
		debug.SetMaxStack(8 << 20)
		recurse(0)
	case "hoards":
		hoard(1 << 20)
	case "gulps":
		hoard(1 << 46)
	case "races":
		race()
	case "delegates":
		go panicElsewhere()
		select {}
	case "nags":
		for i := range 3 {
			c.Warnf(nil, "complaint %d", i)
		}
	case "floods":
		for range 200_000 {
			c.Warnf(nil, "again")
		}
	case "rambles":
		c.Warnf(nil, "%s", strings.Repeat("and so on ", 1<<20))
	case "spawns":
		return exec.Command("sh", "children.sh").Run()
	case "quits":
		_ = exec.Command("sh", "children.sh").Run()
		os.Exit(3)
	case "bluffs":
		fmt.Fprintf(os.Stderr, "panic: not really\n\n%s\nmy last words\n", debug.Stack())
		os.Exit(3)
	}
	return nil
}

func recurse(depth int) int { return recurse(depth+1) + 1 }

func hoard(size int) {
	var kept [][]byte
	for range 2048 { // which ends, should there be no limit
		block := make([]byte, size)
		for i := 0; i < size; i += os.Getpagesize() {
			block[i] = 1
		}
		kept = append(kept, block)
	}
	fmt.Println(len(kept))
}

func race() {
	shared := map[int]int{}
	write := func() {
		for i := 0; ; i++ {
			shared[i%1000] = i
		}
	}
	go write()
	write()
}

func panicElsewhere() { panic("oh no") }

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
	dir.Env = []string{"GIMBAL=" + testenv.Binary(t), "PASS=" + testenv.Self(t)}
	return dir
}

// run runs the pass on a build, which starts at "--" among the arguments.
func run(t *testing.T, dir *testenv.Dir, args string) testenv.Result {
	return dir.Gimbal(slices.Concat([]string{"run", "--report", "report.json", "--log", "log", "--pass", testenv.Self(t)}, strings.Fields(args))...)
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
