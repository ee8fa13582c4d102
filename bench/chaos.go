package bench

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/workload"
)

// Chaos builds once without faults, once with each kind alone, then with all
// at once, and looks for any harm that the faults did.
type Chaos struct {
	Work
	Flags   []string // of `gimbal run`: the passes
	Faults  []string // as for --fault; empty for every kind, at Rate
	Rate    float64
	Mixed   int // build with all kinds until this many are injected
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

// A campaign is a Chaos under way.
type campaign struct {
	Chaos
	lab   *lab
	build workload.Build
	clean objects
}

// At a total rate of 0.15, one request in a billion uses these up.
const chaosRetries = 10

var errHung = errors.New("the build hung")

func (c Chaos) run(ctx context.Context, l *lab, into *Result) error {
	specs, err := c.specs()
	if err != nil {
		return err
	}
	builds, err := c.builds(ctx, l)
	if err != nil {
		return err
	}
	if len(builds) != 1 {
		return errors.New("a campaign takes one workload")
	}
	camp := campaign{Chaos: c, lab: l, build: builds[0]}
	camp.Flags = append(slices.Clone(c.Flags), "--isolate", "--retries", fmt.Sprint(chaosRetries))
	l.say("without faults")
	_, a, err := l.underGimbal(ctx, camp.build, camp.Flags)
	if err != nil {
		return err
	}
	if camp.clean, err = readObjects(camp.build.Dir); err != nil {
		return err
	}
	if len(camp.clean) == 0 {
		return fmt.Errorf("%s left no .o file under the current directory to compare", camp.build.Name)
	}

	result := &chaosResult{Workload: camp.build.Name, Seed: c.Seed, Objects: len(camp.clean), ColdStart: a.stats.ColdStart}
	for _, spec := range specs {
		row := chaosRow{Fault: spec.Name()}
		if err := camp.strike(ctx, &row, spec); err != nil {
			return err
		}
		result.Rows = append(result.Rows, row)
	}
	mixed := chaosRow{Fault: "mixed"}
	for mixed.Injected < c.Mixed && !mixed.harmed() {
		if err := camp.strike(ctx, &mixed, specs...); err != nil {
			return err
		}
		if mixed.Injected == 0 && !mixed.harmed() {
			return errors.New("a whole build met no fault: raise the rates")
		}
	}
	if mixed.Builds > 0 {
		result.Rows = append(result.Rows, mixed)
	}
	into.Chaos = result
	return nil
}

func (c Chaos) specs() ([]fault.Spec, error) {
	texts := c.Faults
	if len(texts) == 0 {
		for _, spec := range fault.All() {
			spec.Rate = c.Rate
			if spec.Kind == fault.Hang || spec.Kind == fault.Drop {
				spec.Rate /= 5 // each costs a whole timeout
			}
			texts = append(texts, spec.String())
		}
	}
	var specs []fault.Spec
	for _, text := range texts {
		spec, err := fault.Parse(text)
		if err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

// strike builds once with the faults, and adds what happened to row.
func (c campaign) strike(ctx context.Context, row *chaosRow, specs ...fault.Spec) error {
	flags := append(slices.Clone(c.Flags), "--timeout", c.Timeout.String(), "--seed", fmt.Sprint(c.Seed+uint64(row.Builds)))
	for _, spec := range specs {
		flags = append(flags, "--fault", spec.String())
	}
	limited, cancel := context.WithTimeoutCause(ctx, c.Limit, errHung)
	defer cancel()
	used, a, err := c.lab.underGimbal(limited, c.build, flags)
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
	row.Differing += c.clean.differences(built)
	row.FailedUnits += a.stats.FailedUnits
	row.Processes += used.leaked
	row.Descriptors += max(0, a.stats.Descriptors.End-a.stats.Descriptors.Start)
	row.Goroutines += max(0, a.stats.Goroutines.End-a.stats.Goroutines.Start)
	for _, score := range a.stats.Faults {
		row.Injected += score.Injected
		row.Recovered += score.Recovered
		row.recovery = append(row.recovery, score.Recovery...)
	}
	row.P50, row.P99 = percentile(row.recovery, 50), percentile(row.recovery, 99)
	c.lab.say("%s: %d injected", row.Fault, row.Injected)
	return nil
}

// objects holds the digest of each object file under a directory.
type objects map[string][sha256.Size]byte

func readObjects(dir string) (objects, error) {
	found := objects{}
	return found, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(path) != ".o" {
			return err
		}
		data, err := os.ReadFile(path)
		found[path] = sha256.Sum256(data)
		return err
	})
}

// differences counts the objects that are changed, missing or surplus.
func (o objects) differences(other objects) int {
	all := maps.Clone(o)
	maps.Copy(all, other)
	maps.DeleteFunc(all, func(path string, _ [sha256.Size]byte) bool { return o[path] == other[path] })
	return len(all)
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
