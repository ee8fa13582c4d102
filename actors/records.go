package actors

import (
	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/semaphore"

	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Records is the actor that stores the results of units. A unit's object exists
// only after its compiler has ended, so this outlasts the unit's own actor.
type Records struct{ *supervisor.Child }

// NewRecords starts the actor.
func NewRecords(tree *supervisor.Tree, capacity Capacity) (Records, error) {
	child, err := tree.Spawn(supervisor.Records, &records{waiting: map[*supervisor.Goroutine]bool{}, watches: semaphore.NewWeighted(int64(capacity))})
	return Records{child}, err
}

// Keep takes a compile that has finished.
func (r Records) Keep(compile *account.Compile) { r.Send(messages.Keep{Compile: compile}) }

type records struct {
	waiting map[*supervisor.Goroutine]bool
	// Each watch holds a descriptor. It cannot keep its compiler's place for that, since
	// the driver that it waits for may have more compilers to run.
	watches *semaphore.Weighted
}

func (r *records) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Keep: // a compile that is watched twice is stored once
		r.waiting[self.Go(func(*supervisor.Goroutine) error {
			if r.watches.Acquire(self.Context(), 1) == nil {
				defer r.watches.Release(1)
				message.Compile.Watch(self.Context())
			}
			return nil
		})] = true
	case supervisor.Ended:
		delete(r.waiting, message.Goroutine)
		if message.Err != nil {
			self.Escalate(message.Err)
		}
	}
}

func (r *records) Describe() supervisor.State {
	return supervisor.State{Doing: "waiting for " + report.Plural(len(r.waiting), "object")}
}
