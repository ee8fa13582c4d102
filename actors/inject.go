package actors

import (
	"log/slog"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// victims are the actors that a job reaches only to make them panic.
type victims struct {
	log      *Log
	logger   *slog.Logger
	ports    Ports
	watchdog Watchdog
}

// inject inflicts a fault that needs an actor: a panic, or one on the compiler's socket.
func (h Handlers) inject(hit *fault.Hit, unit messages.Address, server runner.ServerActor) {
	if hit.Kind == fault.Panic {
		h.injectPanic(hit, unit, server)
	} else {
		unit.Send(messages.Impair{Hit: hit})
	}
}

// injectPanic makes the fault's actor panic in the middle of its next message.
// The unit is about to get the request's result. Any other actor might wait long
// for a message, so it is also sent one that changes nothing.
func (h Handlers) injectPanic(hit *fault.Hit, unit messages.Address, server runner.ServerActor) {
	hit.Injected()
	v, arm := h.victims, supervisor.Panic{Skip: hit.Skip(), Recovered: hit.Recovered}
	switch hit.Actor {
	case supervisor.Unit.String():
		unit.Send(arm)
	case supervisor.Handlers.String():
		h.Send(arm)
		h.Send(messages.Idle{})
	case supervisor.Server.String():
		server.(*Server).Send(arm)
		_, _ = server.(*Server).askActor(h.Context(), nil)
	case supervisor.Watchdog.String():
		v.watchdog.Send(arm)
		v.watchdog.Watch(deadline.New(v.watchdog, 0))
	case supervisor.Ports.String():
		v.ports.Send(arm)
		if _, release, err := v.ports.lease("unix", h.Child); err == nil {
			release()
		}
	case supervisor.Log.String():
		v.log.self.Load().Send(arm)
		v.logger.Info("the log actor is to panic at this record")
	}
}
