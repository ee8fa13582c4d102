package actors

import (
	"context"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// carryOut does a job on the calling goroutine, which is g. If a pass gets stuck
// there, carryOut never returns, and g's owner hears that it was abandoned.
func (h Handlers) carryOut(order messages.Order, g *supervisor.Goroutine) {
	caller := &jobCaller{order, h, g}
	order.Job.Began = time.Now()
	order.Worker.Do(order.Job, caller)
	caller.handBack()
}

// A jobCaller is the runner.Caller of one job.
type jobCaller struct {
	messages.Order
	handlers  Handlers
	goroutine *supervisor.Goroutine
}

func (c *jobCaller) handBack() {
	c.Job.Took = time.Since(c.Job.Began)
	// In this order, the unit's next job finds the worker idle.
	c.handlers.Send(messages.Idle{Job: c.Job})
	c.Unit.Send(messages.Done{Job: c.Job})
}

// Stuck hands the job back unfinished. The unit submits its other tasks again.
func (c *jobCaller) Stuck() {
	c.goroutine.Abandon()
	c.handBack()
}

func (c *jobCaller) Ask(ctx context.Context, seq uint32, query *wire.Query) ([]byte, error) {
	reply := make(chan []byte, 1)
	c.Unit.Send(messages.Ask{Seq: seq, Query: query, Reply: reply})
	return deadline.Await(ctx, reply)
}

func (c *jobCaller) Inject(hit *fault.Hit, server runner.ServerActor) {
	needsUnit := hit.Actor == supervisor.Unit.String() || hit.Socket == fault.CompilerSocket
	if !needsUnit || c.Job.Gather == nil { // no unit is left at a whole-build step
		c.handlers.inject(hit, c.Unit, server)
	}
}
