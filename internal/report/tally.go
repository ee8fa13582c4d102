package report

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// A Unit is the results of one compiler process that has finished.
type Unit struct {
	Partition bool // of an LTO link, so not a unit of its own
	Failed    bool
	Functions int
	Passes    []Pass // one for each step of the plan
	Missed    []*link.Missed
	Deferred  []uint32
	Evidence
}

// A Tally sums up a run as it goes. It is safe for concurrent use.
type Tally struct {
	changed chan struct{}

	mu         sync.Mutex
	plan       *plan.Plan
	report     Report
	positions  []position
	givenUp    []int // functions that each step has failed on, in units that went on
	delegated  bool
	hooked     bool
	linkedOnly bool // some unit has left every position to the link
	atLink     int  // functions
	coldStart  time.Duration
	evidence   Evidence
}

type position struct {
	missed   int // functions
	example  string
	deferred int // units that have left it to a link, since the last one
}

// NewTally returns a tally that waits for Begin.
func NewTally() *Tally {
	return &Tally{changed: make(chan struct{}, 1), plan: &plan.Plan{}, report: Report{Version: formatVersion}}
}

// Begin sets the plan, before any unit is counted.
func (t *Tally) Begin(p *plan.Plan) {
	t.update(func() {
		t.plan, t.positions, t.report.Passes = p, make([]position, len(p.Positions)), make([]Pass, len(p.Steps))
		t.givenUp = make([]int, len(p.Steps))
		for i, step := range p.Steps { // a PIN server places its own passes
			t.report.Passes[i] = Pass{Name: step.Info.Name, At: "pin", Counters: map[string]int64{}}
		}
		for _, position := range p.Positions {
			for _, step := range position.Steps {
				t.report.Passes[step.Index] = Pass{Name: step.Info.Name, At: position.Label, Counters: map[string]int64{}}
			}
		}
	})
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

// Restarted counts a server's start other than its first.
func (t *Tally) Restarted() { t.update(func() { t.report.Restarts++ }) }

// ServerReady notes how long a server took to start.
func (t *Tally) ServerReady(took time.Duration) {
	t.update(func() {
		if t.coldStart == 0 {
			t.coldStart = took
		}
	})
}

// ColdStart is how long the first server took to start.
func (t *Tally) ColdStart() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.coldStart
}

// Commit counts a finished unit.
func (t *Tally) Commit(unit *Unit) {
	t.update(func() {
		if unit.Partition {
			t.atLink += unit.Functions
			// Which objects a link takes is not known, only that later ones are not among them.
			for i := range t.positions {
				t.positions[i].deferred = 0
			}
		} else {
			t.report.Units++
			t.report.Functions += unit.Functions
		}
		if unit.Failed {
			t.report.FailedUnits++
		}
		t.evidence.add(unit.Evidence)
		for i := range unit.Passes {
			t.report.Passes[i].add(&unit.Passes[i])
			if !unit.Failed {
				t.givenUp[i] += unit.Passes[i].Skipped
			}
		}
		for _, missed := range unit.Missed {
			t.miss(missed)
		}
		for _, i := range unit.Deferred {
			t.positions[i].deferred++
		}
		t.linkedOnly = t.linkedOnly || len(unit.Deferred) == len(t.positions)
	})
}

func (t *Tally) miss(missed *link.Missed) {
	position := &t.positions[missed.Position]
	if position.missed == 0 || missed.Example < position.example {
		position.example = missed.Example
	}
	position.missed += int(missed.Functions)
	for _, step := range t.plan.Positions[missed.Position].Steps {
		t.report.Passes[step.Index].Skipped += int(missed.Functions)
	}
}

// Report returns the sums so far.
func (t *Tally) Report() Report {
	t.mu.Lock()
	defer t.mu.Unlock()
	report := t.report
	report.Passes = append([]Pass{}, report.Passes...)
	for i := range report.Passes {
		report.Passes[i].Counters = maps.Clone(report.Passes[i].Counters)
	}
	if t.linkedOnly { // otherwise their units have counted them
		report.Functions += t.atLink
	}
	return report
}

// Warnings says which passes have not run where the user would expect them to.
func (t *Tally) Warnings(buildFailed bool) []string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.hooked {
		return []string{"no compiler was hooked, so no pass ran: the command compiled nothing, took all from ccache, or used a compiler that gimbal cannot reach"}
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
	for i, position := range t.positions {
		at := t.plan.Positions[i]
		if position.missed > 0 {
			warnings = append(warnings, fmt.Sprintf("%s did not run on %s, such as '%s': GCC compiled them without reaching %s",
				at.Names(), Plural(position.missed, "function"), position.example, at.Label))
		}
		if position.deferred > 0 {
			warnings = append(warnings, fmt.Sprintf("%s did not run on %s: with -flto, %s comes at link time, and no LTO link came after them in this run",
				at.Names(), Plural(position.deferred, "unit"), at.Label))
		}
	}
	// An LTO link is hooked like a compile, and so is a compile that GCC gives up.
	if t.report.Units == 0 && !t.delegated && !buildFailed && len(warnings) == 0 {
		for _, pass := range t.report.Passes {
			if pass.Functions+pass.Excluded == 0 {
				warnings = append(warnings, pass.Name+" did not run: the command compiled no source to its end; it only linked, or hid its compilers' errors")
			}
		}
	}
	return warnings
}
