package actors

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Watchdog is the actor that enforces every deadline.
type Watchdog struct{ *supervisor.Child }

// NewWatchdog starts the actor.
func NewWatchdog(tree *supervisor.Tree) (Watchdog, error) {
	child, err := tree.Spawn(supervisor.Watchdog, &watchdog{timers: map[*deadline.Deadline]*time.Timer{}})
	return Watchdog{child}, err
}

// Watch implements deadline.Watchdog.
func (w Watchdog) Watch(d *deadline.Deadline) { w.Send(messages.Watch{Deadline: d}) }

type watchdog struct {
	timers map[*deadline.Deadline]*time.Timer
}

func (w *watchdog) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Watch: // a check is harmless at any time, so a stale timer needs no telling apart
		if timer := w.timers[message.Deadline]; timer != nil {
			timer.Stop()
			delete(w.timers, message.Deadline)
		}
		self.FaultPoint()
		left := message.Deadline.Check()
		self.FaultPoint()
		if left > 0 {
			w.timers[message.Deadline] = time.AfterFunc(left, func() { self.Send(message) })
		}
	case *actor.Stopping:
		for _, timer := range w.timers {
			timer.Stop()
		}
	}
}

func (w *watchdog) Describe() supervisor.State {
	return supervisor.State{Doing: report.Plural(len(w.timers), "deadline")}
}
