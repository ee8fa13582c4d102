package app_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// compileUnits compiles units, so many at a time, and returns all that they were told.
func compileUnits(t *testing.T, settings config.Settings, units, functions, parallel int) ([]string, app.Result) {
	r := start(t, settings)
	told := make([]string, units)
	var all sync.WaitGroup
	for first := range parallel {
		all.Go(func() {
			for i := first; i < units; i += parallel {
				c := r.compile(fmt.Sprint(i, ".c"), numbered(functions, "plain", "edit", "warn")...)
				slices.Sort(c.patched)
				told[i] = fmt.Sprint(c.patched, c.said)
			}
		})
	}
	all.Wait()
	return told, r.stop()
}

func faulty(t *testing.T, rate float64, specs ...fault.Spec) config.Settings {
	settings := settingsFor(served(t, "writer+reader"))
	settings.Timeout, settings.Retries, settings.Seed = 300*time.Millisecond, 20, 1
	for _, spec := range specs {
		spec.Rate, spec.Delay = rate, 5*time.Millisecond
		settings.Faults = append(settings.Faults, spec)
	}
	return settings
}

func expectRecovery(t *testing.T, result app.Result) {
	t.Helper()
	for _, score := range result.Stats.Faults {
		if score.Injected == 0 || score.Recovered != score.Injected {
			t.Errorf("%s: %d injected, %d recovered", score.Kind, score.Injected, score.Recovered)
		}
	}
	if stats := result.Stats; stats.Goroutines.End > stats.Goroutines.Start || stats.Descriptors.End > stats.Descriptors.Start {
		t.Errorf("leaks: goroutines %+v, descriptors %+v", stats.Goroutines, stats.Descriptors)
	}
}

func TestEachFaultHitsAndChangesNothing(t *testing.T) {
	clean, _ := compileUnits(t, faulty(t, 0), 2, 3, 2)
	restarting := []string{"crash", "hang", "slow-start", "drop", "disconnect", "port-taken", "panic:server", "torn-frame:server"}
	for _, spec := range fault.All() {
		t.Run(spec.Name(), func(t *testing.T) {
			settings := faulty(t, 0.25, spec)
			if spec.Kind != fault.Hang && spec.Kind != fault.Drop {
				settings.Timeout = time.Minute
			}
			told, result := compileUnits(t, settings, 2, 3, 2)
			testenv.Equal(t, "what the compilers were told", told, clean)
			testenv.Equal(t, "counters", result.Report.Passes[1].Counters, seen(6))
			expectRecovery(t, result)
			testenv.Equal(t, "a server restarted", result.Report.Restarts > 0, slices.Contains(restarting, spec.Name()))
		})
	}
}

func TestSeedRepeatsAtAnyParallelism(t *testing.T) {
	// A timeout short enough for a test could also strike by chance.
	specs := slices.DeleteFunc(fault.All(), func(s fault.Spec) bool { return s.Kind == fault.Hang || s.Kind == fault.Drop })
	run := func(seed uint64, parallel int) (summary string) {
		settings := faulty(t, 0.02, specs...)
		settings.Seed, settings.Timeout = seed, time.Minute
		told, result := compileUnits(t, settings, 8, 15, parallel)
		for _, score := range result.Stats.Faults {
			summary += fmt.Sprintln(score.Kind, score.Injected, score.Recovered)
		}
		return summary + fmt.Sprint(result.Report.Passes, told)
	}
	serial := run(1, 1)
	testenv.Equal(t, "at -j8", run(1, 8), serial)
	if run(2, 8) == serial {
		t.Error("another seed hit the same attempts")
	}
}

func TestMixedFaultsChangeNothing(t *testing.T) { mixFaults(t, 16, 12, 16) }

func TestThousandsOfMixedFaultsChangeNothing(t *testing.T) {
	testenv.Long(t)
	mixFaults(t, 128, 20, 64)
}

func mixFaults(t *testing.T, units, functions, parallel int) {
	clean, want := compileUnits(t, faulty(t, 0), units, functions, parallel)
	told, result := compileUnits(t, faulty(t, 0.02, fault.All()...), units, functions, parallel)
	t.Log(result.Report.Faults, "faults,", result.Report.Restarts, "restarts")
	testenv.Equal(t, "what the compilers were told", told, clean)
	for i := range result.Report.Passes {
		result.Report.Passes[i].Retries = 0
	}
	testenv.Equal(t, "sums", result.Report.Passes, want.Report.Passes)
	expectRecovery(t, result)
}

func TestFaultOnEveryAttemptSpendsTheRetries(t *testing.T) {
	for kind, cause := range map[fault.Kind]string{
		fault.Crash:    "killed after the injected fault crash",
		fault.Drop:     "timed out after 300ms",
		fault.Garbage:  "cannot be decoded",
		fault.BadPatch: "invalid patch",
	} {
		settings := faulty(t, 1, fault.Spec{Kind: kind})
		settings.Retries = 1
		if kind != fault.Drop {
			settings.Timeout = time.Minute
		}
		r := start(t, settings)
		testenv.Contains(t, strings.Join(r.compile("a.c", "plain").said, ""), "ERROR", "2 times", cause)
		score := r.stop().Stats.Faults[0]
		testenv.Equal(t, "injected and recovered", []int{score.Injected, score.Recovered}, []int{2, 0})
	}
}
