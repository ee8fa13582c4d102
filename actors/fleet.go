package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A fleet is the server actor of a grpc:// source. It owns the connections, and
// holds requests back while no server is healthy. It does so only once in an
// outage: every function of a build would wait otherwise.
type fleet struct {
	needs   Servers
	name    string
	servers *transport.Fleet

	waiting waiters
	watch   *supervisor.Goroutine // waits for a server to become healthy
	outage  error                 // that wait was in vain, and none has been healthy since
}

func (f *fleet) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case messages.Connect:
		f.waiting.add(message)
	case supervisor.Ended:
		if message.Goroutine == f.watch {
			f.watch, f.outage = nil, message.Err
		}
	case *actor.Stopping:
		f.servers.Close()
		return
	default:
		return
	}
	self.FaultPoint()
	switch {
	case f.servers.Healthy():
		f.outage = nil
		f.waiting.answer(self, messages.Connected{})
	case f.outage != nil:
		f.waiting.answer(self, messages.Connected{Err: f.outage})
	case f.watch == nil && len(f.waiting.replies) > 0:
		f.watch = self.Go(func(*supervisor.Goroutine) error {
			return deadline.New(f.needs.Watchdog, f.needs.startTime()).Run(self.Context(), f.servers.AwaitHealth)
		})
	}
}

func (f *fleet) Describe() supervisor.State {
	doing := ": no server is healthy"
	if f.servers.Healthy() {
		doing = ": ready"
	}
	return supervisor.State{Doing: f.name + doing, Queued: len(f.waiting.replies)}
}
