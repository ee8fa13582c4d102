package report

import (
	"fmt"
	"iter"
	"maps"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
)

// A Unit is the results of one compiler process that has finished.
type Unit struct {
	Partition  bool // of an LTO link, so not a unit of its own
	LeftToLink bool // every position comes at link time, so no pass has seen its functions
	Fat        bool // it has run the positions that it also leaves to an LTO link
	Failed     bool
	Rejected   bool // a finding was an error to its compiler
	Functions  int
	Passes     []Pass // one for each step of the plan
	Gaps       []Gap
	Findings   []*finding.Finding
	Printed    []finding.Key // by its compiler, in this run
	Narrowed   narrow.Outcome
}

// A Tally sums up a run as it goes. It is safe for concurrent use.
type Tally struct {
	changed chan struct{}
	starts  *ServerStarts

	mu             sync.Mutex
	report         Report
	gaps           []Gap // summed over the units; of deferred ones, only those since the last link
	givenUp        []int // functions that each step has failed on, in units that went on
	delegated      bool
	hooked         bool
	linked         bool
	someLeftToLink bool // some unit has left every position to the link
	atLink         int  // functions
	narrowed       narrow.Outcome
	findings       finding.Set          // once the build is over; in a resident engine, if they are to be listed
	claimed        map[finding.Key]bool // each that a compiler has come to, and whether one has printed it
}

// NewTally returns an empty tally for the plan's steps.
func NewTally(p *plan.Plan, starts *ServerStarts) *Tally {
	t := &Tally{changed: make(chan struct{}, 1), starts: starts, givenUp: make([]int, len(p.Steps)), findings: finding.Set{}, claimed: map[finding.Key]bool{}}
	t.report = Report{Version: formatVersion, Passes: make([]Pass, len(p.Steps))}
	for i, step := range p.Steps { // a PIN server places its own passes
		t.report.Passes[i] = Pass{Name: step.Info.Name, At: "pin", Counters: map[string]int64{}}
	}
	for _, position := range p.Positions {
		for _, step := range position.Steps {
			t.report.Passes[step.Index].At = position.Label
		}
	}
	return t
}

func (t *Tally) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

// Changed signals, to one listener, that the sums have moved.
func (t *Tally) Changed() <-chan struct{} { return t.changed }

// Hooked notes that a compiler has said hello.
func (t *Tally) Hooked() { t.update(func() { t.hooked = true }) }

// Delegated notes that units have gone to other engines, which count them.
func (t *Tally) Delegated() { t.update(func() { t.hooked, t.delegated = true, true }) }

// Aborted counts a unit whose conversation the engine broke off.
func (t *Tally) Aborted() { t.update(func() { t.report.FailedUnits++ }) }

// Linked reports whether an LTO link has run passes.
func (t *Tally) Linked() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.linked
}

// Commit counts a finished unit.
func (t *Tally) Commit(unit *Unit) {
	t.update(func() {
		if unit.Failed {
			t.report.FailedUnits++
		}
		if unit.Partition {
			t.linked = true
			// Without records, which objects a link takes is not known, only that later ones are not among them.
			for i := range t.gaps {
				t.gaps[i].Deferred = 0
			}
		}
		t.add(unit)
	})
}

// Recount replaces the sums of the compiles that have run by those of the build's
// units. Retries and failures stay, since they are the run's.
func (t *Tally) Recount(units iter.Seq[*Unit]) {
	t.update(func() {
		t.report.Units, t.report.Functions, t.atLink, t.someLeftToLink = 0, 0, 0, false
		t.gaps, t.narrowed = nil, narrow.Outcome{}
		clear(t.claimed)
		clear(t.givenUp)
		for i, pass := range t.report.Passes {
			t.report.Passes[i] = Pass{Name: pass.Name, At: pass.At, Retries: pass.Retries, Counters: map[string]int64{}}
		}
		for unit := range units {
			t.hooked = true
			t.add(unit)
			for _, f := range unit.Findings {
				t.findings.Add(f)
			}
		}
	})
}

func (t *Tally) add(unit *Unit) {
	if unit.Partition {
		t.atLink += unit.Functions
	} else {
		t.report.Units++
		t.report.Functions += unit.Functions
	}
	t.narrowed.Add(unit.Narrowed)
	for i := range unit.Passes {
		t.report.Passes[i].add(&unit.Passes[i])
		if !unit.Failed {
			t.givenUp[i] += unit.Passes[i].Skipped
		}
	}
	for _, gap := range unit.Gaps {
		t.addGap(gap)
	}
	t.someLeftToLink = t.someLeftToLink || unit.LeftToLink
}

// Narrowed returns what --only and --bisect have chosen in all units, once they have ended.
func (t *Tally) Narrowed() narrow.Outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.narrowed
}

// Report returns the sums so far.
func (t *Tally) Report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := t.report
	report.Restarts = int(t.starts.Restarts.Load())
	report.Passes = append([]Pass{}, report.Passes...)
	for i := range report.Passes {
		report.Passes[i].Counters = maps.Clone(report.Passes[i].Counters)
	}
	if t.someLeftToLink { // otherwise their units have counted them
		report.Functions += t.atLink
	}
	return report
}

// Warnings says which passes have not run where the user would expect them to.
func (t *Tally) Warnings(expectsUnits bool) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.hooked && expectsUnits {
		return []string{"no compiler was hooked, so no pass ran: the command compiled nothing, or used a compiler that gimbal cannot reach"}
	}
	// A build may hide what its compilers say, and go on: ./configure does both.
	var warnings []string
	if failed := t.report.FailedUnits; failed > 0 {
		warnings = append(warnings, Plural(failed, "unit")+" failed because a pass could not be run to its end")
	}
	for i, functions := range t.givenUp {
		if functions > 0 {
			warnings = append(warnings, fmt.Sprintf("%s failed on %s, and was skipped there", t.report.Passes[i].Name, Plural(functions, "function")))
		}
	}
	for _, gap := range t.gaps {
		warnings = append(warnings, gap.warnings()...)
	}
	// An LTO link is hooked like a compile, and so is a compile that GCC gives up.
	if t.report.Units == 0 && !t.delegated && expectsUnits && len(warnings) == 0 {
		for _, pass := range t.report.Passes {
			if pass.Functions+pass.Excluded == 0 {
				warnings = append(warnings, pass.Name+" did not run: the command compiled no source to its end; it only linked, ran probes, or hid its compilers' errors")
			}
		}
	}
	return warnings
}
