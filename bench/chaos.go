package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/fault"
)

// Chaos builds once without faults, once with each kind alone, then with all
// at once, and looks for any harm that the faults did.
type Chaos struct {
	Work
	Flags   []string // of `gimbal run`: the passes
	Faults  []string // as for --fault; empty for every kind
	Mixed   int      // build with all kinds until this many are injected
	Seed    uint64
	Timeout time.Duration // of a request
	Limit   time.Duration // a build that takes longer has hung
}

type chaosResult struct {
	Workload  string        `json:"workload"`
	Seed      uint64        `json:"seed"`
	Objects   int           `json:"objects"`
	ColdStart time.Duration `json:"cold_start_ns"`
	Rows      []chaosRow    `json:"faults"`
}

type chaosRow struct {
	Fault       string        `json:"fault"`
	Builds      int           `json:"builds"`
	Injected    int           `json:"injected"`
	Recovered   int           `json:"recovered"`
	P50         time.Duration `json:"recovery_p50_ns"`
	P99         time.Duration `json:"recovery_p99_ns"`
	FailedUnits int           `json:"failed_units"`
	Differing   int           `json:"differing_objects"`
	Hangs       int           `json:"hangs"`
	Processes   int           `json:"leaked_processes"`
	Descriptors int           `json:"leaked_descriptors"`
	Goroutines  int           `json:"leaked_goroutines"`
	Failure     string        `json:"failure,omitempty"` // of the last build that failed
	recovery    []time.Duration
}

func (r chaosRow) harmed() bool {
	return r.Failure != "" || r.FailedUnits+r.Differing+r.Hangs+r.Processes+r.Descriptors+r.Goroutines > 0
}

// A campaign is a running Chaos benchmark.
type campaign struct {
	Chaos
	harness  *harness
	build    workload.Build
	expected objects // from the build without faults
}

const (
	chaosRetries          = 10 // at a total rate of 0.15, one request in a billion uses these up
	faultsPerKind         = 50 // in one build, if it is large enough
	maxBuildsWithoutFault = 200
)

var errHung = errors.New("the build hung")

func (b Chaos) run(ctx context.Context, h *harness, into *Result) error {
	var chosen []fault.Spec
	for _, text := range b.Faults {
		spec, err := fault.Parse(text)
		if err != nil {
			return err
		}
		chosen = append(chosen, spec)
	}
	builds, err := b.builds(ctx, h)
	if err != nil {
		return err
	}
	if len(builds) != 1 {
		return errors.New("a campaign takes one workload")
	}
	c := &campaign{Chaos: b, harness: h, build: builds[0]}
	c.Flags = append(slices.Clone(b.Flags), "--isolate", "--retries", fmt.Sprint(chaosRetries))
	clean, err := c.buildWithoutFaults(ctx)
	if err != nil {
		return err
	}
	alone, together := chosen, chosen
	if len(chosen) == 0 {
		requests := 0
		for _, pass := range clean.report.Passes {
			requests += pass.Functions
		}
		rate := faultsPerKind / float64(max(requests, 1))
		alone, together = everyFault(min(rate, 0.15)), everyFault(min(rate, 0.01))
	}

	result := &chaosResult{Workload: c.build.Name, Seed: b.Seed, Objects: len(c.expected), ColdStart: clean.stats.ColdStart}
	for _, spec := range alone {
		row, err := c.inject(ctx, spec.Name(), 1, spec)
		if err != nil {
			return err
		}
		result.Rows = append(result.Rows, row)
	}
	if b.Mixed > 0 {
		row, err := c.inject(ctx, "mixed", b.Mixed, together...)
		if err != nil {
			return err
		}
		result.Rows = append(result.Rows, row)
	}
	into.Chaos = result
	return nil
}

func everyFault(rate float64) []fault.Spec {
	specs := fault.All()
	for i, spec := range specs {
		specs[i].Rate = rate
		if spec.Kind == fault.Hang || spec.Kind == fault.Drop {
			specs[i].Rate /= 5 // each costs a whole timeout
		}
	}
	return specs
}

// buildWithoutFaults makes the objects that the other builds are compared with.
func (c *campaign) buildWithoutFaults(ctx context.Context) (runReports, error) {
	c.harness.progressf("without faults")
	_, reports, err := c.harness.underGimbal(ctx, c.build, c.Flags)
	if err != nil {
		return reports, err
	}
	if c.expected, err = readObjects(c.build.Dir); err == nil && len(c.expected) == 0 {
		err = fmt.Errorf("%s left no .o file under the current directory to compare", c.build.Name)
	}
	return reports, err
}

// inject builds again and again, until the given number of faults is injected or one does harm.
func (c *campaign) inject(ctx context.Context, name string, faults int, specs ...fault.Spec) (chaosRow, error) {
	row := chaosRow{Fault: name}
	for row.Injected < faults && !row.harmed() {
		if row.Injected == 0 && row.Builds == maxBuildsWithoutFault {
			return row, fmt.Errorf("%s: %d builds met no fault: raise the rate, or build more functions", name, row.Builds)
		}
		if err := c.buildWithFaults(ctx, &row, specs...); err != nil {
			return row, err
		}
	}
	return row, nil
}

// buildWithFaults builds once with the faults, and adds what happened to row.
func (c *campaign) buildWithFaults(ctx context.Context, row *chaosRow, specs ...fault.Spec) error {
	flags := append(slices.Clone(c.Flags), "--timeout", c.Timeout.String(), "--seed", fmt.Sprint(c.Seed))
	c.Seed++
	for _, spec := range specs {
		flags = append(flags, "--fault", spec.String())
	}
	limited, cancel := context.WithTimeoutCause(ctx, c.Limit, errHung)
	defer cancel()
	used, reports, err := c.harness.underGimbal(limited, c.build, flags)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		row.Failure = err.Error()
	}
	if errors.Is(err, errHung) {
		row.Hangs++
	}
	built, err := readObjects(c.build.Dir)
	if err != nil {
		return err
	}

	row.Builds++
	row.Differing += c.expected.differences(built)
	row.FailedUnits += reports.stats.FailedUnits
	row.Processes += used.leaked
	row.Descriptors += max(0, reports.stats.Descriptors.End-reports.stats.Descriptors.Start)
	row.Goroutines += max(0, reports.stats.Goroutines.End-reports.stats.Goroutines.Start)
	for _, score := range reports.stats.Faults {
		row.Injected += score.Injected
		row.Recovered += score.Recovered
	}
	for _, hit := range reports.stats.Hits {
		if hit.Recovery > 0 {
			row.recovery = append(row.recovery, hit.Recovery)
		}
	}
	row.P50, row.P99 = percentile(row.recovery, 50), percentile(row.recovery, 99)
	c.harness.progressf("%s: %d injected", row.Fault, row.Injected)
	return nil
}

func (r *chaosResult) section() section {
	s := section{
		Title: "Faults in a build of " + r.Workload,
		Note: fmt.Sprintf("Seed %d, %d objects. Recovery lasts from the fault to that request's good answer. The server's cold start took %s.",
			r.Seed, r.Objects, cell(r.ColdStart)),
		Header: []string{"fault", "injected", "recovered", "p50", "p99", "failed units", "differing objects", "hangs",
			"leaked processes", "descriptors", "goroutines"},
	}
	recovery := plot{Title: "Recovery time", X: "percentile", Y: "milliseconds", LogY: true}
	for _, row := range r.Rows {
		s.add(row.Fault, row.Injected, row.Recovered, row.P50, row.P99, row.FailedUnits, row.Differing, row.Hangs,
			row.Processes, row.Descriptors, row.Goroutines)
		if row.Fault == string(fault.Crash) {
			s.Note += fmt.Sprintf(" From a crash to the answer took %s that.", times(row.P50, r.ColdStart))
		}
		if row.Fault == string(fault.Crash) || row.Fault == "mixed" {
			for _, p := range []float64{10, 25, 50, 75, 90, 99} {
				recovery.add(row.Fault, p, percentile(row.recovery, p).Seconds()*1e3)
			}
		}
	}
	s.Plots = []plot{recovery}
	return s
}
