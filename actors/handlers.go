package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Handlers is the actor that gives each job to an idle worker. A unit submits a
// bounded number of jobs, so the queues are bounded by the number of compilers.
type Handlers struct {
	*supervisor.Child
	victims victims
	tracer  *trace.Tracer
}

// NewHandlers starts the actor and its pool. Injected panics are all that it needs the other actors for.
func NewHandlers(tree *supervisor.Tree, config *runner.Config, log *Log, logger *slog.Logger, ports Ports, watchdog Watchdog) (Handlers, error) {
	state := &handlers{victims: victims{log, logger, ports, watchdog}}
	for i := range work.Workers() {
		state.slots = append(state.slots, &slot{worker: config.NewWorker(i + 1), inbox: make(chan messages.Order, 1)})
	}
	child, err := tree.Spawn(supervisor.Handlers, state)
	return Handlers{child, state.victims, config.Policy.Tracer}, err
}

// Gather has a worker run a whole-build step, and waits for it.
func (h Handlers) Gather(ctx context.Context, step *work.Gather) error {
	done := make(doneSignal, 1)
	track := h.tracer.Unit()
	track.Name(fault.WholeBuild)
	defer track.End(trace.Details{Pass: step.Step.Info.Name})
	h.Send(messages.Submit{Job: &work.Job{Unit: &work.Unit{Context: ctx, Track: track}, Gather: step}, Unit: done})
	select {
	case <-done:
	case <-h.Context().Done():
		return supervisor.ErrStopping
	}
	if step.Reply == nil && step.Failure == nil {
		return context.Cause(ctx)
	}
	return step.Failure
}

// A doneSignal stands in for the unit of a job that has none.
type doneSignal chan struct{}

func (d doneSignal) Send(any) { offer(d, struct{}{}) }

type handlers struct {
	victims       victims
	slots         []*slot
	urgent, other []messages.Submit
	streak        int // urgent jobs given out since any other
}

// A slot is one place in the pool. Its jobs are done by its own goroutine, or
// by the reader of the job's unit.
type slot struct {
	worker    *runner.Worker
	inbox     chan messages.Order
	goroutine *supervisor.Goroutine
	job       *work.Job // nil while it is idle
}

// So many urgent jobs may overtake another.
const longestStreak = 4

func (h *handlers) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
		h.startGoroutines(self, nil)
	case supervisor.Ended:
		if !errors.Is(message.Err, supervisor.ErrAbandoned) {
			self.Escalate(fmt.Errorf("a worker has ended: %w", message.Err))
		}
		h.startGoroutines(self, message.Goroutine)
	case messages.Submit:
		h.enqueue(message)
	case messages.Idle:
		if slot := h.slotOf(message.Job); slot != nil {
			slot.job = nil
		}
	case *actor.Stopped:
		for _, slot := range h.slots {
			close(slot.inbox)
		}
		return
	default:
		return
	}
	for self.FaultPoint(); len(h.urgent)+len(h.other) > 0; self.FaultPoint() {
		idle := h.slotOf(nil)
		if idle == nil {
			return
		}
		next := h.dequeue()
		idle.job = next.Job
		if order := (messages.Order{Worker: idle.worker, Job: next.Job, Unit: next.Unit}); !offer(next.Reader, order) {
			idle.inbox <- order
		}
	}
}

// startGoroutines starts one for each slot whose goroutine is the given one: nil, or one that has ended.
func (h *handlers) startGoroutines(self *supervisor.Child, ended *supervisor.Goroutine) {
	for _, slot := range h.slots {
		if slot.goroutine != ended {
			continue
		}
		slot.goroutine = self.Go(func(g *supervisor.Goroutine) error {
			for order := range slot.inbox {
				done := order.Worker.Processors.Work()
				Handlers{Child: self, victims: h.victims}.carryOut(order, g)
				done()
			}
			return nil
		})
	}
}

func (h *handlers) slotOf(job *work.Job) *slot {
	for _, slot := range h.slots {
		if slot.job == job {
			return slot
		}
	}
	return nil
}

func (h *handlers) enqueue(submit messages.Submit) {
	if submit.Job.Accepted {
		return
	}
	queue := &h.other
	if submit.Job.Urgent {
		queue = &h.urgent
	}
	*queue, submit.Job.Accepted = append(*queue, submit), true
}

func (h *handlers) dequeue() messages.Submit {
	queue := &h.urgent
	if h.streak++; len(h.urgent) == 0 || len(h.other) > 0 && h.streak > longestStreak {
		queue, h.streak = &h.other, 0
	}
	first := (*queue)[0]
	(*queue)[0], *queue = messages.Submit{}, (*queue)[1:]
	return first
}

func (h *handlers) Describe() supervisor.State {
	busy := 0
	for _, slot := range h.slots {
		if slot.job != nil {
			busy++
		}
	}
	return supervisor.State{Doing: fmt.Sprintf("%d of %d workers busy", busy, len(h.slots)), Queued: len(h.urgent) + len(h.other)}
}
