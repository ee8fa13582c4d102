package runner

import (
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/trace"
)

// A Config is what all workers have in common.
type Config struct {
	Policy       *attempt.Policy
	Runners      []Runner // by the step's index; nil for a PIN server's
	Controls     []Runner // likewise; where --twice runs a step again, or nil
	Runtimes     *Runtimes
	Watchdog     deadline.Watchdog
	Processors   *host.Processors
	Timeout      time.Duration
	MaxFindings  int
	SkipFailures bool // a failed request does not fail its unit
}

// A Worker does one job at a time, on the goroutine of whoever calls Do.
type Worker struct {
	*Config
	deadline *deadline.Deadline
	track    *trace.Track
}

// NewWorker returns a worker with a deadline of its own, which serves all its requests in turn.
func (c *Config) NewWorker(number int) *Worker {
	return &Worker{c, deadline.New(c.Watchdog, c.Timeout), c.Policy.Tracer.Track(trace.Workers, fmt.Sprint("worker ", number))}
}

// A job is a work.Job while a worker has it.
type job struct {
	*work.Job
	*Config
	worker   *Worker
	deadline *deadline.Deadline
	caller   Caller
}

// Do does a job. It leaves the results in the job's tasks, or in its whole-build step.
func (w *Worker) Do(given *work.Job, caller Caller) {
	j := &job{given, w.Config, w, w.deadline, caller}
	defer j.containPanic()
	if j.Gather != nil {
		j.gather()
		return
	}
	for i, step := range j.Tasks[0].Position.Steps {
		var calls []*call
		for _, task := range j.Tasks {
			if task.Next == i && !task.Ended() && (!j.Urgent || task.Blocks()) {
				calls = append(calls, &call{job: j, step: step, task: task})
			}
		}
		if j.Controls[step.Index] != nil {
			calls = j.runControls(j.Controls[step.Index], calls)
		}
		j.runCalls(j.Runners[step.Index], calls)
	}
}

// runCalls takes calls of one step through their attempts.
func (j *job) runCalls(runner Runner, calls []*call) {
	size := max(len(calls), 1)
	if _, inEngine := runner.(*inEngine); inEngine {
		size = 1 // so that no other call is half done if the pass gets stuck
	}
	for some := range slices.Chunk(calls, size) {
		attempt.Run(j.Unit.Context, j.Policy, some, func(batch []*call) {
			runner.attempt(j, &callBatch{job: j, calls: batch})
		})
	}
}

// containPanic turns a fault in the engine's own code into a failure of the job.
func (j *job) containPanic() {
	reason := recover()
	if reason == nil {
		return
	}
	j.Policy.Log.Error("worker panicked", "reason", reason, "stack", string(debug.Stack()))
	err := fmt.Errorf("internal error in gimbal: %v", reason)
	if j.Gather != nil {
		j.Gather.Failure = err
	}
	for _, task := range j.Tasks {
		if !task.Ended() {
			j.fail(task, work.Result{Failure: err})
		}
	}
}

// fail records that the task's next step has been given up.
func (j *job) fail(task *work.Task, result work.Result) {
	task.Record(result)
	if j.SkipFailures {
		task.SkipUnwantedSteps()
	} else {
		task.Failed = true
		j.Unit.Fail(task)
	}
}
