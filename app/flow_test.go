package app_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

func seen(n int64) map[string]int64 { return map[string]int64{"seen": n} }

func TestEachStepSeesEachFunctionOnce(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		r := start(t, settingsFor(pass("reader"), pass("writer1"), pass("picky"), pass("writer2"), pass("last")))
		c := r.compile("a.c", "plain", "edit_a", "warn_b")
		testenv.Equal(t, "patches", c.patched, []string{"edit_a by writer1", "edit_a by writer2"})
		testenv.Equal(t, "diagnostics", c.said, []string{
			"WARNING look at warn_b [reader]", "WARNING look at warn_b [writer1]",
			"WARNING look at warn_b [writer2]", "WARNING look at warn_b [last]",
		})
		sums := r.stop().Report
		testenv.Equal(t, "summary", sums.Summary(), "1 unit (1 compiled, 0 reused), 4 findings, 2 functions changed")
		sums.Account = nil
		testenv.Equal(t, "report", sums, report.Report{Version: 1, Units: 1, Functions: 3, Passes: []report.Pass{
			{Name: "reader", At: "early", Functions: 3, Findings: 1, Counters: seen(3)},
			{Name: "writer1", At: "early", Functions: 3, Changed: 1, Findings: 1, Counters: seen(3)},
			{Name: "picky", At: "early", Functions: 3},
			{Name: "writer2", At: "early", Functions: 3, Changed: 1, Findings: 1, Counters: seen(3)},
			{Name: "last", At: "early", Functions: 3, Findings: 1, Counters: seen(3)},
		}})
	})
}

func TestManyUnitsShareOneServer(t *testing.T) {
	r := start(t, settingsFor(served(t, "writer+reader")))
	var all sync.WaitGroup
	for i := range 32 {
		all.Go(func() {
			c := r.compile(fmt.Sprint(i, ".c"), numbered(150, "plain", "edit", "warn")...)
			testenv.Equal(t, "patches and diagnostics", []int{len(c.patched), len(c.said)}, []int{50, 100})
		})
	}
	all.Wait()
	sums := r.stop().Report
	testenv.Equal(t, "units, functions, restarts", []int{sums.Units, sums.Functions, sums.Restarts}, []int{32, 4800, 0})
	testenv.Equal(t, "counters", sums.Passes[1].Counters, seen(4800))
	if _, err := os.Stat(filepath.Dir(r.Socket())); !os.IsNotExist(err) {
		t.Errorf("the private directory is still there: %v", err)
	}
}

// gated is a read-only pass that calls hold for each function.
func gated(hold func(name string)) config.Pass {
	return config.Pass{Local: &host.Pass{Info: &wire.PassInfo{Name: "gated"}, Run: func(_ context.Context, fn *ir.Func, _ host.Call, _ *wire.Reply) error {
		hold(fn.Name())
		return nil
	}}}
}

func TestCompilerDoesNotWaitForTheReadOnlyRest(t *testing.T) {
	gate := make(chan struct{})
	defer close(gate)
	r := start(t, settingsFor(local("writer"), gated(func(string) { <-gate })))
	c := r.hello(&link.Hello{})
	for c.functions = nil; len(c.functions) < 5; {
		c.functions = append(c.functions, "plain")
		c.offer(len(c.functions), 0)
		if _, err := c.outcome(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSlowPassOnOneUnitUsesSeveralWorkers(t *testing.T) {
	var inside, most atomic.Int32
	r := start(t, settingsFor(gated(func(string) {
		if now := inside.Add(1); now > most.Load() {
			most.Store(now)
		}
		time.Sleep(20 * time.Millisecond)
		inside.Add(-1)
	})))
	r.compile("a.c", numbered(30, "plain")...)
	if most.Load() < 2 {
		t.Error("the pass never ran on two functions at once")
	}
}

func TestEngineStopsReadingWhenAPassFallsBehind(t *testing.T) {
	gate := make(chan struct{})
	defer close(gate)
	r := start(t, settingsFor(gated(func(string) { <-gate })))
	c := r.hello(&link.Hello{})
	c.padding = 10 << 10
	_ = c.conn.SetWriteDeadline(time.Now().Add(time.Second))
	for len(c.functions) < 1000 {
		c.functions = append(c.functions, "plain")
		c.offer(len(c.functions), 0)
	}
	if _, err := c.conn.Write([]byte{0}); !os.IsTimeout(err) {
		t.Errorf("the engine took 10 MB for a pass that was stuck: %v", err)
	}
	// Nor has it seen the compiler leave, which is no failure of a pass.
	_ = c.conn.Close()
	testenv.Equal(t, "failed units", r.stop().Report.FailedUnits, 0)
}

// A unit that the engine is done with holds no tables, however long GCC takes.
func TestTablesAreFreedOnceEarlyIsDone(t *testing.T) {
	units, freed := make(chan struct{}, 1), make(chan struct{})
	pass := config.Pass{Local: &host.Pass{Info: &wire.PassInfo{Name: "spy"}, Run: func(_ context.Context, fn *ir.Func, _ host.Call, _ *wire.Reply) error {
		runtime.AddCleanup(fn.Unit(), func(freed chan struct{}) { close(freed) }, freed)
		units <- struct{}{}
		return nil
	}}}
	r := start(t, settingsFor(pass))
	c := r.hello(&link.Hello{})
	c.functions = []string{"plain"}
	c.offer(1, 0)
	c.send(&link.ToEngine{Message: &link.ToEngine_EarlyDone{}})
	<-units
	for patience, held := time.After(time.Minute), true; held; {
		runtime.GC()
		select {
		case <-freed:
			held = false
		case <-patience:
			t.Fatal("the tables are still held")
		case <-time.After(10 * time.Millisecond):
		}
	}
	if err := c.compile(&link.Finish{}); err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "functions", r.stop().Report.Passes[0].Functions, 1)
}

func TestQueriesReachTheCompiler(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		c := start(t, settingsFor(pass("asker"))).compile("a.c", "ask_a", "plain", "ask_b")
		testenv.Equal(t, "diagnostics", c.said, []string{"WARNING answer [1] [asker]", "WARNING answer [3] [asker]"})
	})
}

func TestMessagesOverFourMegabytes(t *testing.T) {
	c := start(t, settingsFor(served(t, "writer"))).hello(&link.Hello{})
	c.padding = 5 << 20
	if err := c.compile(&link.Finish{}, "big", "edit"); err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "patches", c.patched, []string{"edit by writer"})
	testenv.Equal(t, "length of the finding", len(c.said[0]), len("WARNING  [writer]")+5<<20)
}

func TestRuntimeGoesOnceToEachUnit(t *testing.T) {
	testenv.Need(t, "gcc")
	pass := local("writer")
	pass.Local.Info.Runtime = "__attribute__((weak)) void my_hook(void) {}"
	r := start(t, settingsFor(pass))
	for _, source := range []string{"a.c", "b.c"} {
		c := r.compile(source, "edit", "runtime_a", "runtime_b")
		testenv.Equal(t, "patches and runtimes", []int{len(c.patched), len(c.runtimes)}, []int{3, 1})
		testenv.Contains(t, strings.Join(c.runtimes, ""), "my_hook")
	}
}

func TestOptionsGoToThePassesThatDeclareThem(t *testing.T) {
	pass := served(t, "one+two")
	pass.Options = map[string]string{"two-word": "peek"}
	c := start(t, settingsFor(pass)).compile("a.c", "warn")
	testenv.Equal(t, "diagnostics", c.said, []string{"WARNING look at warn [one]", "WARNING peek at warn [two]"})
}

func TestBadFramesEndOnlyTheirUnit(t *testing.T) {
	frame := func(size uint32, body string) string {
		return string(binary.LittleEndian.AppendUint32(nil, size)) + body
	}
	snapshot := func(s *link.Snapshot) string {
		data, _ := (&link.ToEngine{Message: &link.ToEngine_Snapshot{Snapshot: s}}).MarshalVT()
		return frame(uint32(len(data)), string(data))
	}
	r := start(t, settingsFor(local("writer")))
	cases := map[string]string{
		"over the limit of 256 MiB":    frame(256<<20+1, ""),
		"100 bytes is cut short":       frame(100, "abc"),
		"1000000 bytes is cut short":   frame(1000000, "abc"),
		"cut short in its header":      "\x01",
		"cannot be decoded":            frame(2, "\xff\xff"),
		"out of turn":                  frame(0, ""),
		"not in the plan":              snapshot(&link.Snapshot{Seq: 1, Position: 9}),
		"snapshot 5 follows":           snapshot(&link.Snapshot{Seq: 5, Waits: true}),
		"does not wait for snapshot 1": snapshot(&link.Snapshot{Seq: 1}),
	}
	for want, data := range cases {
		c := r.hello(&link.Hello{})
		_, _ = c.conn.Write([]byte(data))
		_ = c.conn.CloseWrite()
		message, err := c.receive()
		testenv.Contains(t, fmt.Sprint(message.GetAbort(), err), want)
	}
	testenv.Equal(t, "patches of a later unit", r.compile("a.c", "edit").patched, []string{"edit by writer"})
	sums := r.stop().Report
	testenv.Equal(t, "units, and failed ones", []int{sums.Units, sums.FailedUnits}, []int{1, len(cases)})
}

func TestUnitThatHangsUpCountsForNothing(t *testing.T) {
	r := start(t, settingsFor(served(t, "writer")))
	c := r.hello(&link.Hello{})
	c.functions = []string{"warn"}
	c.offer(1, 0)
	if _, err := c.outcome(); err != nil {
		t.Fatal(err)
	}
	_ = c.conn.Close()
	testenv.Equal(t, "passes", r.stop().Report.Passes, []report.Pass{{Name: "writer", At: "early"}})
}

func TestPositionsThatNeverCameAreTold(t *testing.T) {
	for _, linked := range []bool{false, true} {
		late := local("reader")
		late.At = "late"
		r := start(t, settingsFor(late))
		_ = r.hello(&link.Hello{}).compile(&link.Finish{Missed: []*link.Missed{{Functions: 2, Example: "f"}}})
		_ = r.hello(&link.Hello{Role: link.Hello_LTO_COMPILE}).compile(&link.Finish{Deferred: []uint32{0}})
		functions := 0
		if linked {
			functions = 1
			_ = r.hello(&link.Hello{Role: link.Hello_LTO_LINK}).compile(&link.Finish{}, "plain")
		}
		result := r.stop()
		sums := result.Report
		testenv.Equal(t, "units, functions, skipped", []int{sums.Units, sums.Functions, sums.Passes[0].Skipped}, []int{2, functions, 2})
		testenv.Contains(t, result.Warnings[0], "reader did not run on 2 functions", "'f'", "late")
		told := slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "-flto") })
		testenv.Equal(t, "told of the missing link, since no link is known to have taken the unit", told, true)
	}
}
