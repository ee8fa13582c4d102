// Package work holds what a unit actor and the handlers pass between them.
package work

import (
	"runtime"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Workers is the size of the pool: enough to keep the processors busy while some
// workers wait for a server, and few enough that a pass's time is mostly its own.
func Workers() int { return max(4, 2*processors) }

// This is read at the start, since host.Processors lowers it while there is little to do.
var processors = runtime.GOMAXPROCS(0)

// A Task is a snapshot as it goes through the steps of its position. While it
// is in a Job, only the job's worker may touch the fields from Next on.
type Task struct {
	Snapshot *link.Snapshot
	Position *plan.Position
	Tables   [][]byte    // all that the unit has sent up to this snapshot
	Excluded []Exclusion // for each step of the position; nil if nothing can be excluded
	Asked    replay.Transcript
	outlines outlines
	// For a trace: when its present wait began, and whether that is for its reply.
	WaitsSince time.Time
	HasRun     bool

	Next    int      // the step that it has come to
	Results []Result // one for each step from Snapshot.FirstStep up to Next
	Patch   []byte   // from step Next-1, after which the compiler sends a fresh snapshot
	Runtime []byte   // assembly that the patch needs
	Failed  bool     // at step Next-1, and the unit with it
}

// An Exclusion lists the members that the user keeps from one step, in order and from 1.
type Exclusion struct {
	All      []uint32
	Filtered []uint32 // by in= or not-in=, which unlike --only allow no finding and no redirected call
}

// ExcludedFrom returns the members that are kept from a step of the position.
func (t *Task) ExcludedFrom(step int) Exclusion {
	if step >= len(t.Excluded) {
		return Exclusion{}
	}
	return t.Excluded[step]
}

// Filters reports whether the next step's in= or not-in= leaves out a member.
func (t *Task) Filters(member uint32) bool {
	_, found := slices.BinarySearch(t.ExcludedFrom(t.Next).Filtered, member)
	return found
}

// Members lists the functions in the snapshot.
func (t *Task) Members() []*link.Member {
	if s := t.Snapshot; !t.Position.WholeUnit {
		return []*link.Member{{Function: s.Function, Name: s.Name, Symbol: s.Symbol}}
	}
	return t.Snapshot.Members
}

// Size is the length of Members.
func (t *Task) Size() int { return max(len(t.Snapshot.Members), 1) }

// Ended reports whether no step is left for the snapshot.
func (t *Task) Ended() bool { return t.Patch != nil || t.Failed || t.Next == len(t.Position.Steps) }

// Blocks reports whether the compiler still has to wait for the task.
func (t *Task) Blocks() bool {
	return !t.Ended() && (t.Snapshot.Timed || t.Position.Blocks(t.Snapshot, t.Next))
}

// Record notes the result of the next step, and moves on.
func (t *Task) Record(result Result) {
	t.Results = append(t.Results, result)
	t.Next++
}

// SkipUnwantedSteps moves past the steps that do not want the function, or may not have it.
func (t *Task) SkipUnwantedSteps() {
	for !t.Ended() {
		if len(t.ExcludedFrom(t.Next).All) < t.Size() && t.Position.Steps[t.Next].Wants(t.Snapshot) {
			return
		}
		t.Record(Result{})
	}
}

// A Result is what one step made of one function.
type Result struct {
	Findings []*wire.Finding
	Counters []*wire.Counter
	Facts    [][]byte
	Changed  []uint32 // which of the members, from 1
	Retries  int
	Failure  error // why the step gave up; only Retries is then set too
}

// A Gather is a pass's whole-build step, and what came of it.
type Gather struct {
	Step    *plan.Step
	Request *wire.GatherRequest

	Reply   *wire.GatherReply // verified
	Retries int
	Failure error // why the step gave up
}

// A Job is what one worker does at a time: consecutive tasks of one unit at one
// position, or a whole-build step.
type Job struct {
	Unit   *Unit // of a whole-build step, only its Context and Track are set
	Tasks  []*Task
	Gather *Gather
	// Urgent marks tasks that the compiler waits for. The worker then stops
	// each as soon as the compiler can go on, and another job does the rest.
	Urgent bool

	Accepted bool          // by the pool, which must not take it twice
	Began    time.Time     // when a worker took it
	Took     time.Duration // the worker's time
}
