package app_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestFailuresNameThePassTheFunctionAndTheCause(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		for _, c := range []struct{ pass, function, cause string }{
			{"writer", "refuse", "': returned an error: no thanks"},
			{"writer", "panic", "': panic: oh no"},
			{"writer", "badpatch", "3 times: invalid patch"},
			{"writer", "badstmt", "invalid finding: there is no statement number 42"},
			{"reader", "sneak", "does not declare that it rewrites"},
			{"reader", "ask", "does not declare that it asks"},
			{"asker", "askbadly", "invalid query: there is no statement 99"},
		} {
			r := start(t, settingsFor(pass(c.pass)))
			unit := r.compile("a.c", "plain", c.function, "warn", "refuse_too")
			testenv.Equal(t, "diagnostics and patches", []int{len(unit.said), len(unit.patched)}, []int{1, 0})
			testenv.Contains(t, unit.said[0], "ERROR ", "pass '"+c.pass+"'", "function '"+c.function+"'", c.cause)
			sums := r.stop().Report
			testenv.Equal(t, "failed units, functions, skipped", []int{sums.FailedUnits, sums.Passes[0].Functions, sums.Passes[0].Skipped}, []int{1, 1, 3})
		}
	})
}

func TestSkipGoesOnWithTheNextStepAndFunction(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		settings := settingsFor(pass("reader"), pass("writer"))
		settings.OnFailure = config.Skip
		r := start(t, settings)
		c := r.compile("a.c", "sneak", "edit")
		testenv.Equal(t, "patches", c.patched, []string{"sneak by writer", "edit by writer"})
		testenv.Contains(t, strings.Join(c.said, "\n"), "NOTICE ", "'reader'", "'sneak'", "skipped")
		testenv.Equal(t, "reader", r.stop().Report.Passes[0], report.Pass{Name: "reader", At: "early", Functions: 1, Retries: 2, Skipped: 1, Counters: seen(1)})
	})
}

func TestHangTimesOut(t *testing.T) {
	bothWays(t, func(t *testing.T, pass func(string) config.Pass) {
		settings := settingsFor(pass("writer"))
		settings.Timeout, settings.Retries = 500*time.Millisecond, 0
		r := start(t, settings)
		// Were time spent on the others, this would outlast the compiler's patience.
		c := r.compile("a.c", numbered(500, "hang")...)
		testenv.Equal(t, "diagnostics", c.said, []string{"ERROR gimbal: pass 'writer' failed on function 'hang_0': timed out after 500ms"})
		testenv.Equal(t, "patches of a later unit", r.compile("b.c", "edit").patched, []string{"edit by writer"})
	})
}

func TestPassThatEndsItsGoroutineFails(t *testing.T) {
	c := start(t, settingsFor(local("writer"))).compile("a.c", "vanish")
	testenv.Contains(t, strings.Join(c.said, ""), "ERROR", "'vanish'", "Goexit")
}

// The server does one function at a time, so requests queue both in the engine
// and in the server, for longer than any may take.
func TestTimeInAQueueIsNotCharged(t *testing.T) {
	settings := settingsFor(served(t, "reader"))
	settings.Timeout, settings.Retries = 7*slowTime/2, 0
	r := start(t, settings)
	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { testenv.Equal(t, "diagnostics", r.compile(fmt.Sprint(i), "slow").said, nil) })
	}
	all.Wait()
	testenv.Equal(t, "sums", r.stop().Report.Passes[0], report.Pass{Name: "reader", At: "early", Functions: 8, Counters: seen(8)})
}

// More passes hang than there are workers, and none of them ever returns.
func TestWorkersOutliveHungPasses(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	settings := settingsFor(gated(func(name string) {
		if strings.HasPrefix(name, "hang") {
			<-stuck
		}
	}))
	settings.Timeout, settings.OnFailure = 500*time.Millisecond, config.Skip
	r := start(t, settings)
	units := 4*runtime.GOMAXPROCS(0) + 1
	var all sync.WaitGroup
	for i := range units {
		all.Go(func() {
			testenv.Equal(t, "diagnostics", len(r.compile(fmt.Sprint(i), "plain", "hang", "after").said), 1)
		})
	}
	all.Wait()
	testenv.Equal(t, "sums", r.stop().Report.Passes[0], report.Pass{Name: "gated", At: "early", Functions: 2 * units, Skipped: units})
}

func TestOnlyTheFunctionThatKillsTheServerFails(t *testing.T) {
	for _, retries := range []int{0, 2} {
		settings := settingsFor(served(t, "writer"))
		settings.Retries, settings.OnFailure = retries, config.Skip
		r := start(t, settings)
		var all sync.WaitGroup
		for i := range 8 {
			all.Go(func() {
				functions := numbered(100, "plain", "edit")
				if i < 2 {
					functions[40] = "crash"
				}
				c := r.compile(fmt.Sprint(i), functions...)
				testenv.Equal(t, "patches", len(c.patched), 50)
				if i < 2 {
					testenv.Contains(t, strings.Join(c.said, ""), "function 'crash'", "exit status 3", "my last words")
				}
			})
		}
		all.Wait()
		want := report.Pass{Name: "writer", At: "early", Functions: 798, Changed: 400, Retries: 2 * retries, Skipped: 2, Counters: seen(798)}
		testenv.Equal(t, "sums", r.stop().Report.Passes[0], want)
	}
}

func serverPID(t *testing.T, pass config.Pass) int {
	pid, err := strconv.Atoi(strings.TrimSpace(testenv.ReadFile(t, pass.Source+".pid")))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

func TestKilledServerIsReplaced(t *testing.T) {
	pass := served(t, "writer")
	r := start(t, settingsFor(pass))
	c := r.hello(&link.Hello{})
	c.functions = []string{"warn"}
	c.offer(1, 0)
	if _, err := c.outcome(); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(serverPID(t, pass), syscall.SIGKILL)
	// The new server needs the tables that only the old one was sent.
	if err := c.compile(&link.Finish{}, "edit"); err != nil {
		t.Fatal(err)
	}
	testenv.Equal(t, "patches", c.patched, []string{"edit by writer"})
	testenv.Equal(t, "diagnostics", c.said, []string{"WARNING look at warn [writer]"})
	testenv.Equal(t, "restarts", r.stop().Report.Restarts, 1)
	testenv.Equal(t, "signalling the last server", syscall.Kill(serverPID(t, pass), 0), error(syscall.ESRCH))
	testenv.Contains(t, testenv.ReadFile(t, r.log), "server ended", "signal: killed")
}

func TestServerThatChangesInMidBuildIsRefused(t *testing.T) {
	pass := served(t, "writer")
	r := start(t, settingsFor(pass))
	if err := os.Rename(server(t, "writer2"), pass.Source); err != nil {
		t.Fatal(err)
	}
	for _, function := range []string{"crash", "plain"} {
		testenv.Contains(t, strings.Join(r.compile("a.c", function).said, ""), "ERROR", "has changed since the build began")
	}
}

func TestBrokenStreamsAreExplained(t *testing.T) {
	for role, cause := range map[string]string{
		"raw:throws":   "KeyError: 'x'",
		"raw:wrong-id": "its reply has id 101",
		"raw:silent":   "ended the stream without a reply",
	} {
		pass := served(t, role)
		r := start(t, settingsFor(pass))
		testenv.Contains(t, strings.Join(r.compile("a.c", "plain").said, ""), "ERROR", "3 times", cause)
		testenv.Equal(t, "restarts", r.Tally().Report().Restarts, 0)
		if role != "raw:silent" { // one is left to show that a server is ended even if it ignores its input
			_ = syscall.Kill(serverPID(t, pass), syscall.SIGKILL)
		}
		r.stop()
		testenv.Equal(t, "signalling the server", syscall.Kill(serverPID(t, pass), 0), error(syscall.ESRCH))
	}
}

func TestBadPassesAreRefusedBeforeTheBuild(t *testing.T) {
	failing := script(t, `echo >>"$0.starts"; echo "no module named grpc" >&2; exit 4`)
	plain := filepath.Join(t.TempDir(), "plain")
	_ = os.WriteFile(plain, nil, 0o644)
	for want, pass := range map[string]config.Pass{
		`unknown pass "stat"; did you mean "stats"?`: {Source: "stat"},
		`did you mean "names"?`:                      {Source: "forbid-calls", Options: map[string]string{"name": "gets"}},
		`did you mean "two-word"?`:                   {Source: server(t, "one+two"), Options: map[string]string{"two-wrd": ""}},
		`not "lat"; did you mean "late"?`:            {Source: "stats", At: "lat"},
		`not "after:loop#0"`:                         {Source: "stats", At: "after:loop#0"},
		"no such file":                               {Source: "./missing"},
		"permission denied":                          {Source: plain},
		"exit status 4; its stderr:\n    no module":  {Source: failing},
		"is not listening":                           {Source: script(t, "echo 'gimbal: ready'; exec cat")},
		"offers no pass":                             served(t, "raw:empty"),

		"version 7 of the pass protocol, and this gimbal speaks version 1": served(t, "raw:future"),
		"version 0 of the pass protocol, and this gimbal speaks version 1": served(t, "raw:past"),
	} {
		settings := settingsFor(pass)
		settings.Log = filepath.Join(t.TempDir(), "log")
		private := t.TempDir()
		t.Setenv("TMPDIR", private)
		_, err := app.Start(t.Context(), app.Options{Settings: settings, Self: testenv.Self(t)})
		testenv.Contains(t, fmt.Sprint(err), want)
		left, _ := os.ReadDir(private)
		testenv.Equal(t, "files left behind", len(left), 0)
	}
	testenv.Equal(t, "starts of a server that cannot start", len(testenv.ReadFile(t, failing+".starts")), 4)
}
