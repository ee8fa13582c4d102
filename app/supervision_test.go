package app_test

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// An engine that keeps running must not lose a goroutine to every function that hangs.
func TestHungPassesInTheEngineAreLimited(t *testing.T) {
	var entered atomic.Int32
	stuck := make(chan struct{})
	release := sync.OnceFunc(func() { close(stuck) })
	defer release()
	settings := settingsFor(gated(func(name string) {
		if strings.HasPrefix(name, "stuck") {
			entered.Add(1)
			<-stuck
		}
	}), local("writer"))
	settings.Timeout, settings.OnFailure = 200*time.Millisecond, config.Skip
	r := start(t, settings)
	var all sync.WaitGroup
	for i := range runner.MostStuck() {
		all.Go(func() { testenv.Contains(t, strings.Join(r.compile(fmt.Sprint(i), "stuck").said, ""), "timed out") })
	}
	all.Wait()

	c := r.compile("a.c", "stuck", "edit")
	testenv.Equal(t, "calls that hang", int(entered.Load()), runner.MostStuck())
	testenv.Equal(t, "warnings", len(c.said), 2)
	testenv.Contains(t, c.said[0], "'gated' failed on function 'stuck'", "still hang in the engine", "--isolate")
	testenv.Equal(t, "patches of another pass", c.patched, []string{"edit by writer"})

	release()
	for giveUp := time.Now().Add(time.Minute); len(r.compile("b.c", "plain").said) > 0; {
		if time.Now().After(giveUp) {
			t.Fatal("the pass stays refused after its calls have returned")
		}
	}
}

// Every request makes an actor panic, so each kind of message is left half handled many times.
func TestHalfHandledMessagesAreFinished(t *testing.T) {
	clean, want := compileUnits(t, faulty(t, 0), 4, 30, 4)
	for actor, messages := range map[string][]string{
		"unit":     {"Done", "Frames"},
		"handlers": {"Idle"},
		"ports":    {"Lease"},
		"watchdog": {"Watch"},
		"log":      {"Record"},
		"server":   {"Connect"},
	} {
		t.Run(actor, func(t *testing.T) {
			rate := 1.0
			if actor == "server" { // each of these panics costs a process
				rate = 0.1
			}
			settings := faulty(t, rate, fault.Spec{Kind: fault.Panic, Actor: actor})
			settings.Timeout, settings.Retries, settings.Log = time.Minute, 0, t.TempDir()+"/log"
			told, result := compileUnits(t, settings, 4, 30, 4)
			testenv.Equal(t, "what the compilers were told", told, clean)
			testenv.Equal(t, "sums", result.Report.Passes, want.Report.Passes)
			expectRecovery(t, result)
			log := testenv.ReadFile(t, settings.Log)
			if !regexp.MustCompile(`injected fault in the middle of \*?messages\.(` + strings.Join(messages, "|") + `)`).MatchString(log) {
				t.Errorf("no panic landed in the middle of %v", messages)
			}
			if actor == "log" {
				testenv.Equal(t, "lines that were each sent once", strings.Count(log, `msg="the log actor is to panic at this record"`), result.Report.Faults)
			}
		})
	}
}

// The example in docs/architecture.md: three requests are in a server when one of them kills it.
func TestServerDiesWithThreeRequestsInIt(t *testing.T) {
	t.Setenv("MET", t.TempDir()+"/met")
	settings := settingsFor(served(t, "reader"))
	settings.OnFailure = config.Skip
	r := start(t, settings)
	var all sync.WaitGroup
	for _, function := range []string{"meet_a", "meet_b", "meet_crash"} {
		all.Go(func() {
			said := strings.Join(r.compile(function+".c", function).said, "")
			if function == "meet_crash" {
				testenv.Contains(t, said, "'meet_crash' 3 times", "exit status 3")
			} else {
				testenv.Equal(t, "diagnostics", said, "")
			}
		})
	}
	all.Wait()
	sums := r.stop().Report.Passes[0]
	testenv.Equal(t, "functions, retries, skipped", []int{sums.Functions, sums.Retries, sums.Skipped}, []int{2, 2, 1})
	testenv.Equal(t, "deaths, of which the first is free", strings.Count(testenv.ReadFile(t, r.log), `end="exit status 3`), 4)
}

// The reader leaves at a bad frame, so it must not be given the job of the good one before it.
func TestBadFrameBehindASnapshotCostsNoWorker(t *testing.T) {
	r := start(t, settingsFor(local("writer")))
	good, _ := (&link.ToEngine{Message: &link.ToEngine_Snapshot{Snapshot: &link.Snapshot{Seq: 1, Waits: true}}}).MarshalVT()
	frames := append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(good))), good...), "\x02\x00\x00\x00\xff\xff"...)
	for range work.Workers() {
		c := r.hello(&link.Hello{})
		_, _ = c.conn.Write(frames)
		message, err := c.receive()
		for err == nil && message.GetAbort() == "" {
			message, err = c.receive()
		}
		testenv.Contains(t, fmt.Sprint(message.GetAbort(), err), "cannot be decoded")
	}
	testenv.Equal(t, "patches of a later unit", r.compile("a.c", "edit").patched, []string{"edit by writer"})
}
