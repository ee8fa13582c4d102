// Package journal keeps a unit's snapshots from their arrival until they are
// counted, and decides which go to the workers together.
package journal

import (
	"fmt"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
)

const (
	// With this much unfinished, a unit stops reading.
	heldBytes = 192 << 10
	taskBytes = 512 // about what a task takes beside its snapshot
	// A job is about this long, so that cheap functions share one wake-up.
	jobTime  = 10 * time.Millisecond
	jobTasks = 256
	// The first job shows what a function costs.
	firstJobTasks = 2
)

// A Journal is one unit's unfinished tasks, in order. What is to be done next
// follows from its state alone, so any of its methods can be called again after
// a restart. The zero value is empty.
type Journal struct {
	entries []*entry
	last    uint32 // the latest snapshot's number
	bytes   int    // that the entries hold
	urgent  load
	other   load
}

type entry struct {
	task    *work.Task
	job     *work.Job // while a worker has the task
	arrived time.Time
	waits   bool // the compiler has yet to get its outcome
	dropped bool // after an earlier function's failure
}

func (e *entry) queued() bool  { return e.job == nil && !e.dropped && !e.task.Ended() }
func (e *entry) ended() bool   { return e.job == nil && (e.dropped || e.task.Ended()) }
func (e *entry) decided() bool { return e.job == nil && (e.dropped || !e.task.Blocks()) }

// A load describes either the urgent jobs or the others.
type load struct {
	jobs int           // with the handlers
	cost time.Duration // the recent time for one task
}

func (j *Journal) load(urgent bool) *load {
	if urgent {
		return &j.urgent
	}
	return &j.other
}

// Add appends a task that arrived at the given time.
func (j *Journal) Add(task *work.Task, at time.Time) error {
	if task.Snapshot.Seq != j.last+1 {
		return fmt.Errorf("snapshot %d follows snapshot %d", task.Snapshot.Seq, j.last)
	}
	j.entries = append(j.entries, &entry{task: task, arrived: at, waits: task.Snapshot.Waits})
	j.last++
	j.bytes += size(task)
	return nil
}

func (j *Journal) find(seq uint32) *entry {
	if i := len(j.entries) - 1 - int(j.last-seq); i >= 0 {
		return j.entries[i]
	}
	return &entry{}
}

// Awaits reports whether the compiler is waiting for the snapshot's outcome.
func (j *Journal) Awaits(seq uint32) bool { return j.find(seq).waits }

// TakeBack notes that a job is done, and returns when its first task arrived.
func (j *Journal) TakeBack(job *work.Job) (arrived time.Time, ok bool) {
	first := j.find(job.Tasks[0].Snapshot.Seq)
	if first.job != job {
		return arrived, false
	}
	for _, task := range job.Tasks {
		j.find(task.Snapshot.Seq).job = nil
	}
	load := j.load(job.Urgent)
	load.jobs--
	cost := max(job.Took/time.Duration(len(job.Tasks)), 1)
	if load.cost > 0 {
		cost = (cost + load.cost) / 2
	}
	load.cost = cost
	return first.arrived, true
}

// DropAfterFailure drops the tasks that come after the unit's failure.
func (j *Journal) DropAfterFailure(unit *work.Unit) {
	for _, e := range slices.Backward(j.entries) {
		if !unit.FailedBefore(e.task) {
			return
		}
		e.dropped = true
	}
}

// SendOutcomes sends the outcomes that are due, in order.
func (j *Journal) SendOutcomes(send func(*work.Task) error) error {
	for _, e := range j.entries {
		if !e.waits {
			continue
		}
		if !e.decided() {
			break
		}
		if err := send(e.task); err != nil {
			return err
		}
		e.waits = false
	}
	return nil
}

// RemoveFinished hands over the tasks that are finished, in order.
func (j *Journal) RemoveFinished(enter func(*work.Task)) {
	for len(j.entries) > 0 && j.entries[0].ended() && !j.entries[0].waits {
		enter(j.entries[0].task)
		j.bytes -= size(j.entries[0].task)
		j.entries[0], j.entries = nil, j.entries[1:]
	}
}

// Dispatch makes jobs of the queued tasks. There is one urgent job and one other at
// a time, unless enough is queued to be worth more workers.
func (j *Journal) Dispatch(unit *work.Unit) (jobs []*work.Job) {
	var urgent, other []*entry
	for _, e := range j.entries {
		switch {
		case !e.queued():
		case e.task.Blocks():
			urgent = append(urgent, e)
		case !e.waits: // or its outcome would wait for the job
			other = append(other, e)
		}
	}
	for i, queue := range [][]*entry{urgent, other} {
		load := j.load(i == 0)
		most := firstJobTasks
		if load.cost > 0 {
			most = min(max(int(jobTime/load.cost), 1), jobTasks)
		}
		for len(queue) > 0 && (load.jobs == 0 || load.jobs < work.Workers() && load.cost*time.Duration(len(queue)) >= jobTime) {
			job := &work.Job{Unit: unit, Urgent: i == 0}
			for len(queue) > 0 && len(job.Tasks) < most && (job.Tasks == nil || queue[0].task.Position == job.Tasks[0].Position) {
				job.Tasks, queue[0].job, queue = append(job.Tasks, queue[0].task), job, queue[1:]
			}
			load.jobs++
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// Short reports whether the job should take little longer than waking a goroutine for it.
func (j *Journal) Short(job *work.Job) bool {
	return j.load(job.Urgent).cost*time.Duration(len(job.Tasks)) < time.Millisecond
}

// Empty reports whether every task has been removed.
func (j *Journal) Empty() bool { return len(j.entries) == 0 }

// Full reports whether the compiler is to be held back. Even large functions
// should keep every worker busy.
func (j *Journal) Full() bool { return j.bytes >= heldBytes && len(j.entries) >= work.Workers() }

func size(task *work.Task) int { return taskBytes + task.Snapshot.SizeVT() }
