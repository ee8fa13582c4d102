package actors

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
)

// A worker takes jobs through their steps. It is the one place that verifies
// replies, retries and gives up, whatever runs the pass.
//
// It is not tied to a goroutine. A unit's reader may lend it one, and it leaves
// behind one that is stuck in a pass.
type worker struct {
	crew     *Crew
	deadline *deadline

	order messages.Order
	then  func()  // what its goroutine is to do after the job
	steps int     // of the job's position, how many it has begun
	calls []*call // of the last of those, and not yet over
	batch batch   // of those, the ones that are out
	began time.Time
}

func newWorker(crew *Crew) *worker {
	return &worker{crew: crew, deadline: &deadline{watchdog: crew.watchdog, limit: crew.Settings.Timeout}}
}

func (w *worker) serve(inbox <-chan messages.Order) {
	again := func() { w.serve(inbox) }
	for order := range inbox {
		w.take(order, again)
	}
}

// take does a job. If a pass keeps the goroutine, take never returns: another
// goroutine finishes the job, and calls then.
func (w *worker) take(order messages.Order, then func()) {
	order.Job.Began = time.Now()
	w.order, w.then, w.steps = order, then, 0
	w.finish()
}

func (w *worker) takeOver() {
	then := w.then
	w.deadline.stop()
	w.finish()
	then()
}

func (w *worker) finish() {
	w.work()
	order := w.order
	order.Job.Took = time.Since(order.Job.Began)
	w.order, w.then, w.calls, w.batch = messages.Order{}, nil, nil, batch{}
	// In this order, the unit's next job finds this worker idle.
	w.crew.handlers.Send(messages.Idle{Worker: order.Worker, Job: order.Job})
	order.Unit.Send(messages.Done{Job: order.Job})
}

func (w *worker) work() {
	defer w.contain(w.order.Job)
	for w.concludeBatch(); w.nextBatch(); w.concludeBatch() {
		w.began = w.crew.now()
		b := w.batch
		w.crew.Runners[b.step.Index].run(&b)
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

// nextBatch chooses the calls to attempt, and reports whether there are any.
func (w *worker) nextBatch() bool {
	job := w.order.Job
	steps := job.Tasks[0].Position.Steps
	for job.Unit.Context.Err() == nil {
		w.calls = slices.DeleteFunc(w.calls, func(c *call) bool { return c.task == nil || job.Unit.Doomed(c.task) })
		if len(w.calls) > 0 {
			// Suspects, and calls that a fault is to hit, go one at a time.
			n := slices.IndexFunc(w.calls, func(c *call) bool { return c.suspect || c.fault != nil })
			if n < 0 {
				n = len(w.calls)
			}
			w.batch = batch{unit: job.Unit, actor: w.order.Unit, step: steps[w.steps-1], calls: w.calls[:max(n, 1)], deadline: w.deadline, worker: w}
			return true
		}
		if w.steps == len(steps) {
			break
		}
		for _, task := range job.Tasks {
			if task.Next == w.steps && !task.Ended() && (!job.Urgent || task.Blocks()) {
				c := &call{task: task}
				w.crew.roll(job.Unit, steps[w.steps], c)
				w.calls = append(w.calls, c)
			}
		}
		w.steps++
	}
	return false
}

func (w *worker) concludeBatch() {
	b := &w.batch
	if b.calls == nil {
		return
	}
	w.crew.Hops.Since(report.HopPass, w.began)
	began := w.crew.now()
	for _, c := range b.calls {
		if w.conclude(b.unit, b.step, c) {
			c.task = nil
		}
	}
	w.crew.Hops.Since(report.HopVerify, began)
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
	if len(reply.Facts) > 0 && !step.Info.Gathers {
		return errors.New("it returned facts, but does not declare that it gathers")
	}
	if err := checkFindings(unit, task, reply.Findings); err != nil {
		return err
	}
	patch, err := checkPatch(unit, step, task, reply)
	if err != nil {
		return err
	}
	if patch != nil && reply.NeedsRuntime {
		if task.Runtime, err = w.crew.runtime(unit, step); err != nil {
			return hopeless{err}
		}
	}
	task.Patch = patch
	task.Record(work.Result{Findings: reply.Findings, Counters: reply.Counters, Facts: reply.Facts, Changed: changed(task, reply), Retries: c.attempt})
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
