package actors

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
)

// A Runner is something that runs a step. It need not verify, count or retry.
type Runner interface {
	// run makes one attempt at the batch's calls, in order, under its deadline.
	// It gives a call a reply, or an error that is the call's own fault, or
	// neither: then the call comes again, and is not charged a retry.
	run(b *batch)
}

// A batch is calls of one step, on consecutive functions of one unit.
type batch struct {
	unit     *work.Unit
	actor    messages.Address // the unit's
	step     *plan.Step
	calls    []*call
	deadline *deadline
	worker   *worker
}

// A call is one step's work on one function.
type call struct {
	task  *work.Task
	reply *wire.Reply
	err   error

	attempt int
	// The call was in a server that died or hung, and must run alone to show
	// whether it was the cause.
	suspect  bool
	fault    *fault.Hit   // yet to hit this attempt
	suffered []*fault.Hit // which a good answer will have overcome
}

// hopeless marks an error that another attempt would only repeat.
type hopeless struct{ error }

// ask has the compiler answer a query. The wait is not charged to the pass.
func (b *batch) ask(ctx context.Context, task *work.Task, query *wire.Query) ([]byte, error) {
	if err := checkQuery(b.step, task, query); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	defer b.deadline.exempt()()
	reply := make(chan []byte, 1)
	b.actor.Send(messages.Ask{Seq: task.Snapshot.Seq, Query: query, Reply: reply})
	answers, err := await(ctx, reply)
	task.Asked.Record(query, answers)
	return answers, err
}

// InProcess returns a Runner that runs the pass inside the engine.
func InProcess(pass host.Pass) Runner { return inProcess{pass} }

var errGoexit = errors.New("it called runtime.Goexit")

type inProcess struct{ pass host.Pass }

// run calls the pass on the worker's own goroutine, which saves two wake-ups.
// Nothing can interrupt a goroutine, so if the pass hangs the worker moves on to
// a new one.
func (r inProcess) run(b *batch) {
	ctx, cancel := context.WithCancelCause(b.unit.Context)
	var running atomic.Pointer[call] // whoever takes the call out has the worker
	abandon := func(cause error) {
		cancel(cause)
		if c := running.Swap(nil); c != nil {
			c.err = hopeless{cause} // each try might leave another goroutine spinning
			go b.worker.takeOver()
		}
	}
	defer abandon(errGoexit)
	b.deadline.start(abandon)
	for _, c := range b.calls {
		task := c.task
		running.Store(c)
		reply, err := r.attempt(ctx, b, task)
		if running.Swap(nil) == nil {
			runtime.Goexit()
		}
		if ctx.Err() != nil {
			err = hopeless{context.Cause(ctx)} // the pass may have cut its work short
		}
		if c.reply, c.err = reply, err; err != nil || reply.Error != "" {
			break
		}
		b.deadline.renew()
	}
	b.deadline.stop()
}

func (r inProcess) attempt(ctx context.Context, b *batch, task *work.Task) (reply *wire.Reply, failure error) {
	defer func() {
		if reason := recover(); reason != nil {
			failure = hopeless{fmt.Errorf("panic: %v", reason)}
		}
	}()
	unit, err := b.unit.IR(task)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, hopeless{err}
	}
	reply = host.Run(ctx, r.pass, unit, host.Call{
		Options:  b.step.Options,
		Function: task.Snapshot.Body,
		Ask: func(query *wire.Query) (*wire.Answers, error) {
			encoded, err := b.ask(ctx, task, query)
			if err != nil {
				failure = hopeless{err} // as it is for a pass in a server, even if this one goes on
				return nil, err
			}
			answers := &wire.Answers{}
			return answers, answers.UnmarshalVT(encoded)
		},
	})
	return reply, failure
}
