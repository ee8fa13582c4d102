// Package work holds what a unit actor and the handlers pass between them.
package work

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Unit is the part of a compiler's conversation that workers share.
type Unit struct {
	Context context.Context // ends with the conversation
	Hello   *link.Hello

	failedAt atomic.Uint32 // the first snapshot that failed the unit

	mu      sync.Mutex
	decoded *ir.Unit
	tables  int // how many are in decoded
}

// Fail records that the task has failed the unit.
func (u *Unit) Fail(task *Task) {
	for !u.Doomed(task) {
		old := u.failedAt.Load()
		if (old == 0 || task.Snapshot.Seq <= old) && u.failedAt.CompareAndSwap(old, task.Snapshot.Seq) {
			return
		}
	}
}

// Doomed reports whether an earlier function has failed the unit. Earlier
// functions go on after a failure, so the one reported is always the same.
func (u *Unit) Doomed(task *Task) bool {
	first := u.failedAt.Load()
	return first != 0 && first < task.Snapshot.Seq
}

// IR returns the unit's tables, decoded at least as far as the task needs.
func (u *Unit) IR(task *Task) (*ir.Unit, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.decoded == nil {
		u.decoded = ir.NewUnit()
	}
	for ; u.tables < len(task.Tables); u.tables++ {
		if err := u.decoded.AddTables(task.Tables[u.tables]); err != nil {
			return nil, fmt.Errorf("the compiler sent bad tables: %w", err)
		}
	}
	return u.decoded, nil
}

// ForgetIR frees what IR has decoded.
func (u *Unit) ForgetIR() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.decoded, u.tables = nil, 0
}

// A Task is a snapshot on its way through the steps of its position. While it
// is in a Job, only the job's worker may touch the fields from Next on.
type Task struct {
	Snapshot *link.Snapshot
	Position *plan.Position
	Tables   [][]byte // all that the unit has sent up to this snapshot
	Excluded int      // of its functions, how many --only or --bisect keep from the steps that rewrite
	Asked    replay.Transcript
	outlines outlines

	Next    int      // the step that it has come to
	Results []Result // one for each step from Snapshot.FirstStep up to Next
	Patch   []byte   // from step Next-1, which ends its way
	Runtime []byte   // assembly that the patch needs
	Failed  bool     // at step Next-1, and the unit with it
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
func (t *Task) Blocks() bool { return !t.Ended() && t.Position.Blocks(t.Snapshot, t.Next) }

// Record notes the result of the next step, and moves on.
func (t *Task) Record(result Result) {
	t.Results = append(t.Results, result)
	t.Next++
}

// PassOver moves past the steps that do not want the function, or may not have it.
func (t *Task) PassOver() {
	for !t.Ended() {
		step := t.Position.Steps[t.Next]
		excluded := t.Excluded == t.Size() && step.Info.Rewrites
		if !excluded && step.Wants(t.Snapshot) {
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

// A Job is a run of one unit's tasks at one position, for one worker.
type Job struct {
	Unit  *Unit
	Tasks []*Task
	// Urgent marks tasks that the compiler waits for. The worker then stops
	// each as soon as the compiler can go on, and another job does the rest.
	Urgent bool

	Accepted bool          // by the pool, which must not take it twice
	Began    time.Time     // when a worker took it
	Took     time.Duration // the worker's time
}
