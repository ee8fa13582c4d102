// Command unruly serves a pass that misbehaves on request.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func main() { pass.Serve(&pass.Pass{Name: "unruly", Run: misbehave}) }

// misbehave does what the function's name tells it, up to any underscore.
func misbehave(c *pass.Context, fn *ir.Func) error {
	switch order, _, _ := strings.Cut(fn.Name(), "_"); order {
	case "dawdles":
		time.Sleep(50 * time.Millisecond)
	case "recurses":
		debug.SetMaxStack(8 << 20)
		fmt.Println(recurse(0))
	case "hoards":
		hoard(1<<20, 2048) // which ends, should there be no limit
	case "gulps":
		hoard(1<<46, 1)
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
		c.Warnf(nil, "%s", strings.Repeat("and so on ", 2<<10))
	case "litters":
		debug.SetGCPercent(1000) // so that only the limit has the garbage collected
		for range 100 {
			hoard(1<<20, 10)
		}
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

func recurse(depth int) int {
	if depth < 0 {
		return 0
	}
	return recurse(depth+1) + 1
}

func hoard(size, count int) {
	var kept [][]byte
	for range count {
		block := make([]byte, size)
		for i := 0; i < size; i += os.Getpagesize() {
			block[i] = 1
		}
		kept = append(kept, block)
	}
	runtime.KeepAlive(kept)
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
