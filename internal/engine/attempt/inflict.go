package attempt

// What each kind of injected fault does.

import (
	"context"
	"math"
	"net"
	"slices"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Target is the means by which a fault acts on one attempt. Where a function
// is nil, the fault has nothing to act on, and does not count.
type Target struct {
	Process    *transport.Process // nil for a shared server, where faults that need one are refused
	Disconnect func()
	Shaper     *transport.Shaper // of the server's socket
	Actors     func(*fault.Hit)  // inflicts a fault that only an actor can
	// These three spoil the reply, in its own protocol.
	Duplicate, Garble, BadPatch func()
}

// Impair comes before the request is sent. If the attempt's fault is on the server's
// socket, it acts from now until end is called.
func (s *State) Impair(t Target) (end func()) {
	hit := s.pending
	if hit == nil || hit.Socket != fault.ServerSocket {
		return func() {}
	}
	if hit.Cut {
		s.FailedByInjection = true
		explainEnd(t, hit)
	}
	s.markInjected()
	return t.Shaper.Impair(Impairment(hit))
}

// Impairment says what a fault on a socket does.
func Impairment(hit *fault.Hit) transport.Impairment {
	return transport.Impairment{Bandwidth: hit.Bandwidth, Share: hit.Share, Pause: hit.Delay, Cut: hit.Cut}
}

// explainEnd keeps the end of a server from looking like an accident.
func explainEnd(t Target, hit *fault.Hit) {
	if t.Process != nil {
		t.Process.Explain("killed after the injected fault " + hit.Name())
	}
}

// Inflict inflicts the attempt's fault, if it has one. It is called at the worst
// moment: the server has done all its work, and the engine has yet to read the
// reply. An error says that the reply is lost.
func (s *State) Inflict(ctx context.Context, t Target) error {
	hit := s.pending
	if s.FailedByInjection { // the cut came behind this reply, which must not change what it costs
		t.Disconnect()
		return transport.ErrLost
	}
	if hit == nil {
		return nil
	}
	if slices.Contains([]fault.Kind{fault.Crash, fault.Disconnect, fault.Hang, fault.Drop}, hit.Kind) {
		explainEnd(t, hit)
	}
	switch hit.Kind {
	case fault.Crash:
		s.markInjected()
		t.Process.Signal(syscall.SIGKILL)
		return s.failWith(transport.ErrLost)
	case fault.Disconnect:
		s.markInjected()
		t.Disconnect()
		return s.failWith(transport.ErrLost)
	case fault.Hang:
		s.markInjected()
		t.Process.Signal(syscall.SIGSTOP)
		return s.failWith(awaitTimeout(ctx, t.Process))
	case fault.Drop:
		s.markInjected()
		return s.failWith(awaitTimeout(ctx, t.Process))
	case fault.Delay:
		s.markInjected()
		return s.failWith(deadline.Sleep(ctx, hit.Pause()))
	case fault.Duplicate:
		s.spoil(t.Duplicate)
	case fault.Garbage:
		s.spoil(t.Garble)
	case fault.BadPatch:
		s.spoil(t.BadPatch)
	case fault.Panic, fault.SlowLink, fault.TornFrame: // the actor says when it is over, whatever becomes of the request
		s.pending = nil
		t.Actors(hit)
	}
	return nil
}

// Take counts the attempt's fault as inflicted and returns it, if it is of one of
// these kinds. It is for faults that act before there is a reply.
func (s *State) Take(kinds ...fault.Kind) *fault.Hit {
	for _, kind := range kinds {
		if hit := s.pending; hit != nil && hit.Kind == kind {
			s.markInjected()
			return hit
		}
	}
	return nil
}

// TakeStartFault is Take for the faults that hit a server's start.
func (s *State) TakeStartFault() *fault.Hit { return s.Take(fault.SlowStart, fault.PortTaken) }

// StartUnder starts a server at an address, under a fault from TakeStartFault, or nil.
func StartUnder(ctx context.Context, hit *fault.Hit, network, address string, start func() (transport.Server, error)) (transport.Server, error) {
	if hit != nil && hit.Kind == fault.PortTaken {
		if intruder, err := net.Listen(network, address); err == nil {
			context.AfterFunc(ctx, func() { _ = intruder.Close() })
		}
	}
	server, err := start()
	if err == nil && hit != nil && hit.Kind == fault.SlowStart {
		server.Process().Signal(syscall.SIGSTOP)
		_ = deadline.Sleep(ctx, hit.Delay)
		server.Process().Signal(syscall.SIGCONT)
	}
	return server, err
}

func (s *State) markInjected() {
	s.pending.Injected()
	s.injected, s.pending = append(s.injected, s.pending), nil
}

func (s *State) spoil(how func()) {
	if how != nil {
		s.markInjected()
		how()
	}
}

func (s *State) failWith(err error) error {
	s.FailedByInjection = err != nil
	return err
}

// awaitTimeout waits as a request does that gets no reply: for its deadline, or
// until another's has ended the server.
func awaitTimeout(ctx context.Context, process *transport.Process) error {
	var exited <-chan struct{}
	if process != nil {
		exited = process.Exited()
	}
	if _, err := deadline.Await(ctx, exited); err != nil {
		return err
	}
	return transport.ErrLost
}

// Garbage makes any message undecodable.
const Garbage = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"

// InvalidPatch returns a patch that the verifier must refuse: it has an edge to no block.
func InvalidPatch() *wire.Patch {
	return &wire.Patch{Blocks: []*wire.Block{{Id: 1, Edges: []*wire.Edge{{To: math.MaxInt32}}}}}
}
