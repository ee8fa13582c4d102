package bench

// What a campaign has found, and its tables.

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

type chaosResult struct {
	Workload  string        `json:"workload"`
	Capture   string        `json:"capture,omitempty"`
	Seed      uint64        `json:"seed"`
	Objects   int           `json:"objects"`
	Units     int           `json:"units"`
	ColdStart time.Duration `json:"cold_start_ns"`
	Timeout   time.Duration `json:"timeout_ns"`
	Took      time.Duration `json:"took_ns"` // by the rounds with faults
	// NotDeterministic is what differs between two rounds without faults. No fault is injected then.
	NotDeterministic string     `json:"not_deterministic,omitempty"`
	Rows             []chaosRow `json:"faults"`

	overview overview
}

const mixedRow = "mixed"

type chaosRow struct {
	faultCount
	Builds int `json:"builds"`
	harm
	Kinds  []*faultCount `json:"kinds,omitempty"` // of the mixed row
	Memory *memoryUse    `json:"engine_memory,omitempty"`
	Repeat *repeat       `json:"repeat,omitempty"` // of a row with harm

	faults []string // as for --fault
	last   trial    // the round that did the harm, if any did
	seed   uint64   // of that
}

type faultCount struct {
	Fault     string        `json:"fault"`
	Injected  int           `json:"injected"`
	Recovered int           `json:"recovered"`
	P50       time.Duration `json:"recovery_p50_ns"`
	P99       time.Duration `json:"recovery_p99_ns"`
	recovery  *hdrhistogram.Histogram
}

// memoryUse is the resident size of an engine that has met all of a row's faults.
type memoryUse struct {
	EarlyFaults int   `json:"early_faults"`
	Early       int64 `json:"early_bytes"`
	End         int64 `json:"end_bytes"`
}

// harm is all that should be zero.
type harm struct {
	FailedUnits int    `json:"failed_units"`
	Differing   int    `json:"differing_objects"`
	Results     int    `json:"differing_results"` // findings, counters and outputs; of a capture, units with another reply
	Hangs       int    `json:"hangs"`
	Processes   int    `json:"leaked_processes"`
	Descriptors int    `json:"leaked_descriptors"`
	Goroutines  int    `json:"leaked_goroutines"`
	Failure     string `json:"failure,omitempty"`    // the last, since the end of an engine explains those of its units
	Difference  string `json:"difference,omitempty"` // the first
}

// signs says which sorts of harm there are.
func (h harm) signs() []bool {
	return []bool{h.Failure != "" || h.FailedUnits > 0, h.Differing+h.Results > 0, h.Hangs > 0, h.Processes > 0, h.Descriptors > 0, h.Goroutines > 0}
}

func (h harm) harmed() bool { return slices.Contains(h.signs(), true) }

// isLike reports whether two harms have a sort in common.
func (h harm) isLike(other harm) bool {
	for i, sign := range other.signs() {
		if sign && h.signs()[i] {
			return true
		}
	}
	return false
}

func (h *harm) add(more harm) {
	h.FailedUnits += more.FailedUnits
	h.Differing += more.Differing
	h.Results += more.Results
	h.Hangs += more.Hangs
	h.Processes += more.Processes
	h.Descriptors += more.Descriptors
	h.Goroutines += more.Goroutines
	h.Failure, h.Difference = cmp.Or(more.Failure, h.Failure), cmp.Or(h.Difference, more.Difference)
}

// addEngine takes over what an engine says of itself at its end.
func (t *trial) addEngine(stats report.Stats) {
	t.FailedUnits += stats.FailedUnits
	t.Descriptors += max(0, stats.Descriptors.End-stats.Descriptors.Start)
	t.Goroutines += max(0, stats.Goroutines.End-stats.Goroutines.Start)
	t.scores, t.hits = stats.Faults, stats.Hits
}

func newFaultCount(name string) *faultCount {
	return &faultCount{Fault: name, recovery: hdrhistogram.New(100, time.Hour.Nanoseconds(), 2)}
}

func newChaosRow(name string) *chaosRow { return &chaosRow{faultCount: *newFaultCount(name)} }

// counts returns the counts that a fault of that kind goes into.
func (r *chaosRow) counts(kind string) []*faultCount {
	if r.Fault != mixedRow {
		return []*faultCount{&r.faultCount}
	}
	i := slices.IndexFunc(r.Kinds, func(count *faultCount) bool { return count.Fault == kind })
	if i < 0 {
		i, r.Kinds = len(r.Kinds), append(r.Kinds, newFaultCount(kind))
	}
	return []*faultCount{&r.faultCount, r.Kinds[i]}
}

func (r *chaosRow) add(t trial) {
	r.harm.add(t.harm)
	for _, score := range t.scores {
		for _, count := range r.counts(score.Kind) {
			count.Injected += score.Injected
			count.Recovered += score.Recovered
		}
	}
	for _, hit := range t.hits {
		for _, count := range r.counts(hit.Kind) {
			if hit.Recovery > 0 {
				_ = count.recovery.RecordValue(int64(min(hit.Recovery, time.Hour)))
			}
		}
	}
}

func (r *chaosRow) sumUp() {
	slices.SortFunc(r.Kinds, func(a, b *faultCount) int { return compareKinds(a.Fault, b.Fault) })
	for _, count := range append([]*faultCount{&r.faultCount}, r.Kinds...) {
		count.P50, count.P99 = count.at(50), count.at(99)
	}
}

func (c *faultCount) at(percentile float64) time.Duration {
	if c.recovery == nil || c.recovery.TotalCount() == 0 {
		return 0
	}
	return time.Duration(c.recovery.ValueAtQuantile(percentile))
}

// compareKinds gives the order of fault.All.
func compareKinds(a, b string) int {
	place := func(name string) int {
		return slices.IndexFunc(fault.All(), func(spec fault.Spec) bool { return spec.Name() == name })
	}
	return place(a) - place(b)
}

func (r *chaosResult) err() error {
	if r.NotDeterministic != "" {
		return errors.New(r.refusal())
	}
	var harm []error
	for _, row := range r.Rows {
		if row.harmed() {
			harm = append(harm, errors.New(row.accusation()+"\n"+row.Repeat.String()))
		}
	}
	return errors.Join(harm...)
}

func (r *chaosResult) refusal() string {
	who := "a pass or the build is"
	if r.Capture != "" {
		who = "a pass is"
	}
	return fmt.Sprintf("%s not deterministic, so no fault was injected: %s\n"+
		"'gimbal run --twice' names a pass that gives two replies to one function. With -flto, GCC's own objects differ unless -frandom-seed is given.", who, r.NotDeterministic)
}

func (r *chaosRow) accusation() string {
	what := cmp.Or(r.Failure, r.Difference, "see the table")
	switch {
	case r.Repeat != nil && r.Repeat.WithoutFaults:
		return fmt.Sprintf("the row %s has harm: %s", r.Fault, what)
	case r.Fault == mixedRow:
		return "the mixed faults did harm: " + what
	}
	return fmt.Sprintf("the fault %s did harm: %s", r.Fault, what)
}

func (r *chaosResult) sections() []section {
	s := section{Title: "Faults in a build of " + r.Workload, Note: fmt.Sprintf("Seed %d, %s.", r.Seed, report.Plural(r.Objects, "object"))}
	if r.Capture != "" {
		s = section{Title: "Faults in a play of " + r.Capture, Note: fmt.Sprintf("Seed %d, %s.", r.Seed, report.Plural(r.Units, "unit"))}
	}
	if r.NotDeterministic != "" {
		s.Note, s.Code = s.Note+" Two rounds without faults differ.", []string{r.refusal()}
		return []section{s}
	}
	s.Note += fmt.Sprintf(" It took %s, with a timeout of %s. Recovery lasts from the fault to that request's good answer. The server's cold start took %s.",
		cell(r.Took), r.Timeout, cell(r.ColdStart))
	s.Header = []string{"fault", "injected", "recovered", "p50", "p99", "failed units", "differing objects", "results", "hangs",
		"leaked processes", "descriptors", "goroutines"}
	recovery := plot{Title: "Recovery time", X: "percentile", Y: "milliseconds", LogY: true}
	var more []section
	for _, row := range r.Rows {
		s.add(row.Fault, row.Injected, row.Recovered, row.P50, row.P99, row.FailedUnits, row.Differing, row.Results, row.Hangs,
			row.Processes, row.Descriptors, row.Goroutines)
		if row.Fault == string(fault.Crash) {
			s.Note += fmt.Sprintf(" From a crash to the answer took %s that.", times(row.P50, r.ColdStart))
		}
		if row.Fault == string(fault.Crash) || row.Fault == mixedRow {
			for _, p := range []float64{10, 25, 50, 75, 90, 99} {
				recovery.add(row.Fault, p, row.at(p).Seconds()*1e3)
			}
		}
		if row.harmed() {
			s.Code = append(s.Code, row.accusation()+"\n"+row.Repeat.String())
		}
		if len(row.Kinds) > 0 {
			more = append(more, row.kindsSection())
		}
	}
	s.Plots, s.Timelines = []plot{recovery}, r.timelines()
	return append([]section{s}, more...)
}

func (r *chaosRow) kindsSection() section {
	s := section{
		Title: "The mixed faults by kind", Note: fmt.Sprintf("%s in %s.", report.Plural(r.Injected, "fault"), report.Plural(r.Builds, "round")),
		Header: []string{"fault", "injected", "recovered", "p50", "p99"},
	}
	if m := r.Memory; m != nil && m.EarlyFaults < r.Injected {
		s.Note += fmt.Sprintf(" One engine met them all. Its resident size was %s after %s, and %s at the end.",
			megabytes(m.Early), report.Plural(m.EarlyFaults, "fault"), megabytes(m.End))
	}
	for _, kind := range r.Kinds {
		s.add(kind.Fault, kind.Injected, kind.Recovered, kind.P50, kind.P99)
	}
	return s
}
