package callgraph_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/passes/callgraph"
)

// chain has two copies of a header's functions, which differ only in what the last one calls.
func chain(n int) build {
	var text strings.Builder
	fmt.Fprintf(&text, "static h%d:", n)
	for i := range n {
		fmt.Fprintf(&text, "; static h%d@h.h: h%d", i, i+1)
	}
	return newBuild("a.c = main: h0; "+text.String(), "b.c = "+text.String())
}

// testSuite has a library in many programs, each of which it calls back.
func testSuite(n int) build {
	var calls, bodies strings.Builder
	for i := range n {
		fmt.Fprintf(&calls, " f%d", i)
		fmt.Fprintf(&bodies, "; f%d: g%[1]d; g%[1]d:", i)
	}
	b, fact := newBuild("lib.c = run: hook"+calls.String()+bodies.String()), callgraph.Fact("t.c", "main: run; hook: run")
	for i := range uint32(n / 10) {
		b.request.Units = append(b.request.Units, &wire.UnitFacts{Source: []byte("t.c"), Directory: fmt.Append(nil, "/src/", i), Facts: [][]byte{fact}})
		b.link(fmt.Sprint("t", i), units(0, i+1))
	}
	return b
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func TestGatherIsAboutLinear(t *testing.T) {
	for name, shape := range map[string]func(int) build{"chain": chain, "testSuite": testSuite} {
		cost := func(n int) time.Duration {
			b, start := shape(n), processorTime()
			b.gather(t, "root=main", "json=")
			return processorTime() - start
		}
		small, large := cost(1000), cost(16_000)
		t.Logf("%s takes %v, and %v at 16 times the size", name, small, large)
		if large > 80*small {
			t.Errorf("%s is not linear", name)
		}
	}
}
