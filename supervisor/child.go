package supervisor

import (
	"runtime/debug"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/messages"
)

// A Behavior is an actor's code, and the state that outlives a restart. It gets
// the library's life-cycle messages too.
type Behavior interface {
	Handle(self *Child, ctx actor.Context, message any)
}

// A Child is an actor in the tree.
type Child struct {
	tree     *Tree
	role     Role
	behavior Behavior
	pid      *actor.PID
	spawned  chan struct{} // closed once pid and mailbox are set
	stopped  chan struct{}
	mailbox  actor.Mailbox
	restarts atomic.Int32

	// Only the actor itself touches these.
	inHand   any // the message to deliver again after a restart
	failures int // since it last handled a message
	injected []messages.Panic
}

// Send posts a message, and never waits for another process.
func (c *Child) Send(message any) { c.tree.system.Root.Send(c.pid, message) }

// PID names the actor, so that others can watch it.
func (c *Child) PID() *actor.PID { return c.pid }

// Stopped is closed once the actor has ended for good.
func (c *Child) Stopped() <-chan struct{} { return c.stopped }

// failure is what a child tells its parent of a panic.
type failure struct {
	role   Role
	reason any
	stack  string
	count  int
}

const injectedPanic = "injected fault"

func (c *Child) receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case *actor.Restarting, *actor.Stopping:
		c.tidy(ctx, message)
	case *actor.Stopped:
		c.tidy(ctx, message)
		c.tree.forget(c)
		close(c.stopped)
	case *actor.Started:
		defer c.report()
		c.restart(ctx, message)
	case describe:
		defer c.report()
		message.answer(c.behavior)
	case messages.Panic:
		defer c.report()
		c.injected = append(c.injected, message)
		// A hot actor is sure to get more mail, so it can fail with some in hand.
		if !c.role.policy().hot {
			panic(injectedPanic)
		}
	default:
		defer c.report()
		c.inHand = message
		c.behavior.Handle(c, ctx, message)
		if len(c.injected) > 0 {
			panic(injectedPanic)
		}
		c.inHand, c.failures = nil, 0
	}
}

func (c *Child) restart(ctx actor.Context, started *actor.Started) {
	c.behavior.Handle(c, ctx, started)
	if c.inHand != nil && c.failures <= c.role.policy().restarts {
		c.behavior.Handle(c, ctx, c.inHand)
	}
	for _, fault := range c.injected {
		fault.Restarted()
	}
	c.inHand, c.failures, c.injected = nil, 0, nil
}

// report passes a panic on to the parent, with the stack that the library drops.
func (c *Child) report() {
	if reason := recover(); reason != nil {
		c.failures++
		c.restarts.Add(1)
		c.tree.restarts.Add(1)
		panic(failure{c.role, reason, string(debug.Stack()), c.failures})
	}
}

// tidy contains a panic, which here would bring a stopped actor back to life.
func (c *Child) tidy(ctx actor.Context, message any) {
	defer func() {
		if reason := recover(); reason != nil {
			c.tree.log.Error("actor panicked while ending", "actor", c.pid.Id, "reason", reason, "stack", string(debug.Stack()))
		}
	}()
	c.behavior.Handle(c, ctx, message)
}
