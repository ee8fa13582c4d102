package actors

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

// A journal is a unit's snapshots from their arrival until they are settled, in
// order. It alone says what is to be done next.
type journal struct {
	entries []*entry
	last    uint32 // the latest snapshot's number
	bytes   int    // that the entries hold
	urgent  lane
	other   lane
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

// A lane is the urgent jobs, or the others.
type lane struct {
	jobs int           // with the handlers
	cost time.Duration // of a task, lately
}

func (j *journal) lane(urgent bool) *lane {
	if urgent {
		return &j.urgent
	}
	return &j.other
}

func (j *journal) add(task *work.Task, at time.Time) error {
	if task.Snapshot.Seq != j.last+1 {
		return fmt.Errorf("snapshot %d follows snapshot %d", task.Snapshot.Seq, j.last)
	}
	j.entries = append(j.entries, &entry{task: task, arrived: at, waits: task.Snapshot.Waits})
	j.last++
	j.bytes += size(task)
	return nil
}

func (j *journal) find(seq uint32) *entry {
	if i := len(j.entries) - 1 - int(j.last-seq); i >= 0 {
		return j.entries[i]
	}
	return &entry{}
}

// awaits reports whether the compiler is waiting for the snapshot's outcome.
func (j *journal) awaits(seq uint32) bool { return j.find(seq).waits }

// takeBack notes that a job is done, and returns when its first task arrived.
func (j *journal) takeBack(job *work.Job) (arrived time.Time, ok bool) {
	first := j.find(job.Tasks[0].Snapshot.Seq)
	if first.job != job {
		return arrived, false
	}
	for _, task := range job.Tasks {
		j.find(task.Snapshot.Seq).job = nil
	}
	lane := j.lane(job.Urgent)
	lane.jobs--
	cost := max(job.Took/time.Duration(len(job.Tasks)), 1)
	if lane.cost > 0 {
		cost = (cost + lane.cost) / 2
	}
	lane.cost = cost
	return first.arrived, true
}

// abandon drops the tasks that come after the unit's failure.
func (j *journal) abandon(unit *work.Unit) {
	for _, e := range slices.Backward(j.entries) {
		if !unit.Doomed(e.task) {
			return
		}
		e.dropped = true
	}
}

// release sends the outcomes that are due, in order.
func (j *journal) release(send func(*work.Task) error) error {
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

// settle hands over the tasks that are finished, in order.
func (j *journal) settle(enter func(*work.Task)) {
	for len(j.entries) > 0 && j.entries[0].ended() && !j.entries[0].waits {
		enter(j.entries[0].task)
		j.bytes -= size(j.entries[0].task)
		j.entries[0], j.entries = nil, j.entries[1:]
	}
}

// dispatch makes jobs of the queued tasks. A lane has one job out at a time,
// unless enough is queued to be worth more workers.
func (j *journal) dispatch(unit *work.Unit) (jobs []*work.Job) {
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
		lane := j.lane(i == 0)
		most := firstJobTasks
		if lane.cost > 0 {
			most = min(max(int(jobTime/lane.cost), 1), jobTasks)
		}
		for len(queue) > 0 && (lane.jobs == 0 || lane.jobs < workerCount() && lane.cost*time.Duration(len(queue)) >= jobTime) {
			job := &work.Job{Unit: unit, Urgent: i == 0}
			for len(queue) > 0 && len(job.Tasks) < most && (job.Tasks == nil || queue[0].task.Position == job.Tasks[0].Position) {
				job.Tasks, queue[0].job, queue = append(job.Tasks, queue[0].task), job, queue[1:]
			}
			lane.jobs++
			jobs = append(jobs, job)
		}
	}
	return jobs
}

// short reports whether the job should take little more than a wake-up would.
func (j *journal) short(job *work.Job) bool {
	return j.lane(job.Urgent).cost*time.Duration(len(job.Tasks)) < time.Millisecond
}

func (j *journal) empty() bool { return len(j.entries) == 0 }

// Even large functions should keep every worker busy.
func (j *journal) full() bool { return j.bytes >= heldBytes && len(j.entries) >= workerCount() }

func size(task *work.Task) int { return taskBytes + task.Snapshot.SizeVT() }
