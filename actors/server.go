package actors

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Server is the actor that keeps a program's process running, or that owns
// the connections to shared servers.
type Server struct {
	*supervisor.Child
	// The last process that was ready. With it, a request needs no message while all is well.
	ready atomic.Pointer[transport.Server]
}

func (s Servers) start(p program) (_ *Server, err error) {
	handle := &Server{}
	handle.Child, err = s.Tree.Spawn(supervisor.Server, &server{needs: s, program: p, track: s.Tracer.Track(trace.Servers, "server "+p.title)})
	return handle, err
}

// Connect implements runner.ServerActor. It waits, so no handler may call it.
func (s *Server) Connect(ctx context.Context, startFault *fault.Hit) (transport.Server, error) {
	if ready := s.ready.Load(); ready != nil && usable(*ready) && startFault == nil {
		return *ready, nil
	}
	return s.askActor(ctx, startFault)
}

func (s *Server) askActor(ctx context.Context, startFault *fault.Hit) (transport.Server, error) {
	reply := make(chan messages.Connected, 1)
	s.Send(messages.Connect{StartFault: startFault, Reply: reply})
	select {
	case connected := <-reply:
		s.ready.Store(&connected.Server)
		return connected.Server, connected.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-s.Context().Done():
		return nil, supervisor.ErrStopping
	}
}

func usable(server transport.Server) bool { return server != nil && !server.Process().Ending() }

// waiters holds the Connects that a server actor has yet to answer.
type waiters struct {
	replies []chan<- messages.Connected
	last    chan<- messages.Connected
}

// add reports false for a Connect that is delivered again.
func (w *waiters) add(connect messages.Connect) bool {
	if w.last == connect.Reply {
		return false
	}
	w.last, w.replies = connect.Reply, append(w.replies, connect.Reply)
	return true
}

func (w *waiters) answer(self *supervisor.Child, answer messages.Connected) {
	for len(w.replies) > 0 {
		offer(w.replies[0], answer)
		w.replies = slices.Delete(w.replies, 0, 1)
		self.FaultPoint()
	}
}

type server struct {
	needs Servers
	program
	track *trace.Track // of its processes

	launch     *supervisor.Goroutine // of the present process, from its start until it is reaped
	current    transport.Server      // that process, once it is ready
	first      transport.Server      // the first that ever was
	starts     int
	badStarts  int // in a row
	idleExits  int // processes in a row that ended without answering a request
	startFault *fault.Hit
	waiting    waiters
	broken     error // why there will be no more processes
}

func (s *server) Handle(self *supervisor.Child, _ actor.Context, message any) {
	switch message := message.(type) {
	case *actor.Started:
	case messages.Connect:
		if s.waiting.add(message) && message.StartFault != nil {
			s.startFault = message.StartFault
		}
	case messages.Ready:
		if s.current, s.badStarts = message.Server, 0; s.first == nil {
			s.first = message.Server
		}
	case supervisor.Ended:
		if message.Goroutine == s.launch {
			s.noteEnd(message.Err)
		} else if message.Err != nil && s.current != nil { // the reaper or an output reader has panicked
			s.current.Process().Kill()
		}
	case *actor.Restarting:
		if s.stateless && s.current != nil { // the failed actor may have left it in any state
			s.current.Process().Explain("killed after its actor panicked")
			s.current.Process().KillWithoutBlame()
		}
		return
	default:
		return
	}
	self.FaultPoint()
	s.advance(self)
}

// noteEnd takes the end of a launch, with an error if its process never became ready.
func (s *server) noteEnd(startErr error) {
	if s.idleExits++; s.current != nil && s.current.Process().Answered() {
		s.idleExits = 0
	}
	s.launch, s.current = nil, nil
	if startErr == nil {
		return
	}
	s.badStarts++
	// Only a server that the whole build depends on, and that has started before, is worth another long wait.
	tooSlow := deadline.Missed(startErr) && (s.first == nil || !s.stateless)
	if s.badStarts >= supervisor.ProcessStarts || tooSlow || transport.IsPermanent(startErr) {
		s.broken = fmt.Errorf("the server %s cannot start: %w", s.name, startErr)
		s.needs.Log.Error("giving up on a server", "server", s.name, "cause", startErr)
	}
}

// advance answers those who wait, or starts a process for them.
func (s *server) advance(self *supervisor.Child) {
	if s.startFault != nil && s.current != nil {
		s.current.Process().Explain("replaced for the injected fault " + s.startFault.Name())
		s.current.Process().KillWithoutBlame()
	}
	switch {
	case s.broken != nil || usable(s.current):
		s.waiting.answer(self, messages.Connected{Server: s.current, Err: s.broken})
	case s.launch != nil: // its Ready or its end will come
	case len(s.waiting.replies) > 0 || s.starts == 0 || s.stateless && s.idleExits == 0:
		// Somebody waits, or it is the first, or a stateless one has died after useful work.
		s.starts++
		next := launch{
			needs: s.needs, program: s.program, track: s.track, owner: self, number: s.starts,
			backoff: supervisor.ProcessBackoff(s.idleExits), fault: s.startFault, first: s.first,
		}
		s.launch, s.startFault = self.Go(next.run), nil
	}
}

func (s *server) Describe() supervisor.State {
	doing := "not running"
	switch {
	case s.broken != nil:
		doing = s.broken.Error()
	case s.current != nil:
		doing = "ready"
	case s.launch != nil:
		doing = "starting"
	}
	return supervisor.State{Doing: fmt.Sprintf("%s: %s, after %s", s.title, doing, report.Plural(s.starts, "start")), Queued: len(s.waiting.replies)}
}
