package actors

// This file inflicts the faults that the injector has chosen.

import (
	"context"
	"math"
	"net"
	"path/filepath"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/transport"
)

// garbage makes any message undecodable.
const garbage = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"

// roll chooses the fault, if any, for the call's present attempt.
func (c *Crew) roll(unit *work.Unit, step *plan.Step, call *call) {
	if _, local := c.Runners[step.Index].(inProcess); local || !c.Faults.Active() {
		return
	}
	// A seed must repeat in another directory, and a link's partitions have
	// temporary names.
	source := filepath.Base(string(unit.Hello.Source))
	if unit.Hello.Role == link.Hello_LTO_LINK {
		source = ""
	}
	snapshot := call.task.Snapshot
	function := snapshot.Name + " " + string(snapshot.Symbol)
	call.fault = c.Faults.Roll(fault.Attempt{Unit: source, Function: function, Step: step.Index, Number: call.attempt})
}

// suffer counts the call's fault as injected.
func (c *call) suffer() {
	c.fault.Injected()
	c.suffered, c.fault = append(c.suffered, c.fault), nil
}

// obstacleFor returns the call's fault if it is one for a server's start.
func obstacleFor(c *call) *fault.Hit {
	if c.fault != nil && (c.fault.Kind == fault.SlowStart || c.fault.Kind == fault.PortTaken) {
		return c.fault
	}
	return nil
}

// squat plays a stranger who listens at a server's address first.
func squat(obstacle *fault.Hit, address string) (leave func()) {
	if obstacle != nil && obstacle.Kind == fault.PortTaken {
		if stranger, err := net.Listen("unix", address); err == nil {
			return func() { _ = stranger.Close() }
		}
	}
	return func() {}
}

// stall holds back a server that is starting.
func stall(ctx context.Context, obstacle *fault.Hit, process *transport.Process) {
	if obstacle != nil && obstacle.Kind == fault.SlowStart {
		process.Signal(syscall.SIGSTOP)
		_ = pause(ctx, obstacle.Delay)
		process.Signal(syscall.SIGCONT)
	}
}

// inflict sets up the fault of a call that is about to be sent. A call with a
// fault is alone in its batch.
func (x *exchange) inflict(ctx context.Context) {
	c := x.calls[0]
	if c.fault == nil {
		return
	}
	switch c.fault.Kind {
	case fault.Crash:
		x.process.Signal(syscall.SIGKILL)
	case fault.Hang:
		x.process.Signal(syscall.SIGSTOP)
	case fault.Disconnect:
		if x.process != nil {
			x.process.Disconnect()
		} else {
			x.stream.Close()
		}
	case fault.Panic:
		c.fault.Injected()
		x.post.victim(c.fault.Actor, x.actor).Send(messages.Panic{Restarted: c.fault.Recovered})
		c.fault = nil
		return
	default:
		x.stream.Tamper = func(reply []byte) [][]byte { return x.tamper(ctx, c, reply) }
		return
	}
	c.suffer()
	x.struck = true
	// A reply that outran the signal would make the run depend on timing.
	x.stream.Tamper = func([]byte) [][]byte { return nil }
}

func (s *post) victim(actor string, unit messages.Address) messages.Address {
	crew := s.crew
	return map[string]messages.Address{
		"ports": crew.ports, "server": s.self, "watchdog": crew.watchdog,
		"handlers": crew.handlers, "log": crew.log, "unit": unit,
	}[actor]
}

// tamper spoils the reply that ends the call.
func (x *exchange) tamper(ctx context.Context, c *call, data []byte) [][]byte {
	reply := &wire.Reply{}
	if c.fault == nil || reply.UnmarshalVT(data) != nil || reply.Query != nil || reply.Id != x.stream.Awaited() {
		return [][]byte{data}
	}
	hit := c.fault
	c.suffer()
	switch hit.Kind {
	case fault.Duplicate:
		return [][]byte{data, data}
	case fault.Garbage:
		return [][]byte{append(data, garbage...)}
	case fault.BadPatch:
		nowhere := []*wire.Edge{{To: math.MaxInt32}}
		data, _ = (&wire.Reply{Id: reply.Id, Patch: &wire.Patch{Blocks: []*wire.Block{{Id: 1, Edges: nowhere}}}}).MarshalVT()
		return [][]byte{data}
	case fault.Delay:
		if pause(ctx, hit.Delay) == nil {
			return [][]byte{data}
		}
	}
	x.struck = true // the reply is dropped, or too late
	return nil
}
