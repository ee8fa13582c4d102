package actors

import (
	"runtime"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// workerCount is enough to keep the processors busy while some workers wait for
// a server, and few enough that a pass's time is mostly its own.
func workerCount() int { return max(4, 2*runtime.GOMAXPROCS(0)) }

// handlers gives each job to an idle worker. A unit submits a bounded number of
// jobs, so the queues are bounded by the number of compilers.
type handlers struct {
	crew    *Crew
	workers []seat
	idle    []int // the most recently used last, while its stack is warm
	urgent  []messages.Submit
	other   []messages.Submit
	streak  int // urgent jobs given out since any other
}

type seat struct {
	inbox chan messages.Order
	job   *work.Job
}

// So many urgent jobs may overtake another.
const longestStreak = 4

func newHandlers(crew *Crew) *handlers { return &handlers{crew: crew} }

func (h *handlers) Handle(_ *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
		for i := len(h.workers); i < len(h.crew.workers); i++ {
			inbox := make(chan messages.Order, 1)
			h.workers, h.idle = append(h.workers, seat{inbox: inbox}), append(h.idle, i)
			go h.crew.workers[i].serve(inbox)
		}
	case messages.Submit:
		if !message.Job.Accepted {
			h.enqueue(message)
		}
	case messages.Idle:
		if seat := &h.workers[message.Worker]; seat.job == message.Job {
			seat.job, h.idle = nil, append(h.idle, message.Worker)
		}
	case *actor.Stopped:
		for _, seat := range h.workers {
			close(seat.inbox)
		}
		return
	default:
		return
	}
	for len(h.idle) > 0 && len(h.urgent)+len(h.other) > 0 {
		i, next := h.idle[len(h.idle)-1], h.next()
		h.workers[i].job, h.idle = next.Job, h.idle[:len(h.idle)-1]
		if order := (messages.Order{Worker: i, Job: next.Job, Unit: next.Unit}); !offer(next.Reader, order) {
			h.workers[i].inbox <- order
		}
	}
}

func (h *handlers) enqueue(submit messages.Submit) {
	queue := &h.other
	if submit.Job.Urgent {
		queue = &h.urgent
	}
	place := len(*queue)
	if submit.First {
		place = 0
	}
	*queue, submit.Job.Accepted = slices.Insert(*queue, place, submit), true
}

func (h *handlers) next() messages.Submit {
	queue := &h.urgent
	if h.streak++; len(h.urgent) == 0 || len(h.other) > 0 && h.streak > longestStreak {
		queue, h.streak = &h.other, 0
	}
	first := (*queue)[0]
	(*queue)[0], *queue = messages.Submit{}, (*queue)[1:]
	return first
}
