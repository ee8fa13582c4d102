package actors

// What each actor says of itself to `gimbal status`.

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// Describe implements supervisor.Describer.
func (s *Server) Describe() supervisor.State {
	doing := "not running"
	switch {
	case s.broken != nil:
		doing = s.broken.Error()
	case s.current.Load() != nil:
		doing = "ready"
	case s.running:
		doing = "starting"
	}
	return supervisor.State{Doing: fmt.Sprintf("%s: %s, after %s", s.name, doing, report.Plural(s.starts, "start")), Queued: len(s.waiting)}
}

func (p *ports) Describe() supervisor.State {
	return supervisor.State{Doing: report.Plural(len(p.leases), "lease")}
}

func (w *watchdog) Describe() supervisor.State {
	return supervisor.State{Doing: report.Plural(len(w.timers), "deadline")}
}

func (h *handlers) Describe() supervisor.State {
	return supervisor.State{
		Doing:  fmt.Sprintf("%d of %d workers busy", len(h.workers)-len(h.idle), len(h.workers)),
		Queued: len(h.urgent) + len(h.other),
	}
}

func (u *unit) Describe() supervisor.State {
	if u.shared == nil {
		return supervisor.State{Doing: "waiting for the compiler"}
	}
	return supervisor.State{Doing: fmt.Sprintf("%q, process %d", u.shared.Hello.Source, u.shared.Hello.Pid)}
}
