package actors

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/host"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/wire"
	"github.com/gimbal-gcc/gimbal/internal/work"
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
	return await(ctx, reply)
}

// InProcess returns a Runner that runs the pass inside the engine.
func InProcess(pass host.Pass) Runner { return inProcess{pass} }

var errGoexit = errors.New("it called runtime.Goexit")

type inProcess struct{ pass host.Pass }

// run leaves the pass to a goroutine that can be abandoned if it hangs.
func (r inProcess) run(b *batch) {
	ctx, cancel := context.WithCancelCause(b.unit.Context)
	defer cancel(nil)
	b.deadline.start(cancel)
	defer b.deadline.stop()

	attempts := make([]call, len(b.calls))
	for i, c := range b.calls {
		attempts[i].task = c.task
	}
	var finished atomic.Int32
	go func() {
		defer cancel(errGoexit)
		for i := range attempts {
			r.attempt(ctx, b, &attempts[i])
			if ctx.Err() != nil {
				return // too late, and perhaps cut short
			}
			finished.Add(1)
			b.deadline.renew()
			if attempts[i].err != nil || attempts[i].reply.Error != "" {
				break
			}
		}
		cancel(nil)
	}()
	<-ctx.Done()

	n := int(finished.Load())
	for i, c := range b.calls[:n] {
		c.reply, c.err = attempts[i].reply, attempts[i].err
	}
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) && n < len(b.calls) {
		b.calls[n].err = hopeless{cause} // each try might leave another goroutine spinning
	}
}

func (r inProcess) attempt(ctx context.Context, b *batch, c *call) {
	defer func() {
		if reason := recover(); reason != nil {
			c.err = hopeless{fmt.Errorf("panic: %v", reason)}
		}
	}()
	unit, err := b.unit.IR(c.task)
	if err != nil {
		c.err = hopeless{err}
		return
	}
	c.reply = host.Run(ctx, r.pass, unit, host.Call{
		Options:  b.step.Options,
		Function: c.task.Snapshot.Body,
		Ask: func(query *wire.Query) (*wire.Answers, error) {
			encoded, err := b.ask(ctx, c.task, query)
			if err != nil {
				c.err = hopeless{err} // as it is for a pass in a server, even if this one goes on
				return nil, err
			}
			answers := &wire.Answers{}
			return answers, answers.UnmarshalVT(encoded)
		},
	})
}
