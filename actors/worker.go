package actors

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/work"
	"github.com/gimbal-gcc/gimbal/messages"
)

// A worker takes jobs through their steps. It is the one place that verifies
// replies, retries and gives up, whatever runs the pass.
type worker struct {
	crew     *Crew
	deadline *deadline
}

func newWorker(crew *Crew) *worker {
	return &worker{crew, &deadline{watchdog: crew.watchdog, limit: crew.Settings.Timeout}}
}

func (w *worker) serve(seat int, inbox <-chan messages.Submit, pool messages.Address) {
	for order := range inbox {
		job := order.Job
		job.Began = time.Now()
		w.do(order)
		job.Took = time.Since(job.Began)
		// In this order, the unit's next job finds this worker idle.
		pool.Send(messages.Idle{Worker: seat, Job: job})
		order.Unit.Send(messages.Done{Job: job})
	}
}

func (w *worker) do(order messages.Submit) {
	job := order.Job
	defer w.contain(job)
	for i, step := range job.Tasks[0].Position.Steps {
		var calls []*call
		for _, task := range job.Tasks {
			if task.Next == i && !task.Ended() && (!job.Urgent || task.Blocks()) {
				c := &call{task: task}
				w.crew.roll(job.Unit, step, c)
				calls = append(calls, c)
			}
		}
		w.runStep(order, step, calls)
	}
}

// contain turns a fault in the engine's own code into a failure of the job.
func (w *worker) contain(job *work.Job) {
	reason := recover()
	if reason == nil {
		return
	}
	w.deadline.stop()
	w.crew.logger.Error("worker panicked", "reason", reason, "stack", string(debug.Stack()))
	for _, task := range job.Tasks {
		if !task.Ended() {
			w.giveUp(job.Unit, &call{task: task, err: fmt.Errorf("internal error in gimbal: %v", reason)})
		}
	}
}

func (w *worker) runStep(order messages.Submit, step *plan.Step, calls []*call) {
	unit := order.Job.Unit
	for unit.Context.Err() == nil {
		calls = slices.DeleteFunc(calls, func(c *call) bool { return c.task == nil || unit.Doomed(c.task) })
		if len(calls) == 0 {
			return
		}
		// Suspects, and calls that a fault is to hit, go one at a time.
		n := slices.IndexFunc(calls, func(c *call) bool { return c.suspect || c.fault != nil })
		if n < 0 {
			n = len(calls)
		}
		b := &batch{unit: unit, actor: order.Unit, step: step, calls: calls[:max(n, 1)], deadline: w.deadline}
		began := w.crew.now()
		w.crew.Runners[step.Index].run(b)
		w.crew.Hops.Since(report.HopPass, began)
		began = w.crew.now()
		for _, c := range b.calls {
			if w.conclude(unit, step, c) {
				c.task = nil
			}
		}
		w.crew.Hops.Since(report.HopVerify, began)
	}
}

// conclude acts on an attempt's outcome, and reports whether the call is over.
func (w *worker) conclude(unit *work.Unit, step *plan.Step, c *call) bool {
	if c.err == nil && c.reply != nil {
		if c.err = w.accept(unit, step, c); c.err == nil {
			return true
		}
	}
	if c.err == nil || unit.Context.Err() != nil {
		return false
	}
	w.crew.logger.Warn("attempt failed", "source", unit.Hello.Source, "function", c.task.Snapshot.Name,
		"pass", step.Info.Name, "attempt", c.attempt+1, "cause", c.err)
	if c.attempt >= w.crew.Settings.Retries || errors.As(c.err, new(hopeless)) {
		w.giveUp(unit, c)
		return true
	}
	c.attempt++
	c.reply, c.err = nil, nil
	w.crew.roll(unit, step, c)
	return false
}

// accept records a reply, unless something is wrong with it.
func (w *worker) accept(unit *work.Unit, step *plan.Step, c *call) error {
	task, reply := c.task, c.reply
	if reply.Error != "" {
		return hopeless{errors.New(reply.Error)}
	}
	if err := checkFindings(unit, task, reply.Findings); err != nil {
		return err
	}
	patch, err := checkPatch(unit, step, task, reply.Patch)
	if err != nil {
		return err
	}
	if patch != nil && reply.NeedsRuntime {
		if task.Runtime, err = w.crew.runtime(unit, step); err != nil {
			return hopeless{err}
		}
	}
	task.Patch = patch
	task.Record(work.Result{Findings: reply.Findings, Counters: reply.Counters, Changed: patch != nil, Retries: c.attempt})
	task.PassOver()
	for _, hit := range c.suffered {
		hit.Recovered()
	}
	return nil
}

func (w *worker) giveUp(unit *work.Unit, c *call) {
	c.task.Record(work.Result{Retries: c.attempt, Failure: c.err})
	if w.crew.Settings.OnFailure == config.Skip {
		c.task.PassOver()
	} else {
		c.task.Failed = true
		unit.Fail(c.task)
	}
}
