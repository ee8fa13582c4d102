package supervisor

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// A Behavior is an actor's code, and the state that outlives a restart. It gets
// protoactor's life-cycle messages too, and actor.Started again at each restart.
type Behavior interface {
	Handle(self *Child, ctx actor.Context, message any)
}

// Gone says that an actor has ended which the receiver has asked to watch.
type Gone struct{ PID *actor.PID }

// An Observer hears what one actor does, on that actor's goroutine.
type Observer interface {
	Handled(message any, began time.Time) // whether or not the handler has panicked
	Panicked(reason any)
}

// A Child is an actor in the tree.
type Child struct {
	tree     *Tree
	role     Role
	behavior Behavior
	observer Observer // may be nil
	pid      *actor.PID
	mailbox  actor.Mailbox
	context  context.Context
	cancel   context.CancelFunc
	stopped  chan struct{}
	running  atomic.Int32 // its goroutines, and one for the actor itself
	restarts atomic.Int32

	// Only the actor itself touches the rest.
	unfinished any         // the message to deliver again after a restart
	failures   int         // panics since it last finished a message
	recent     []time.Time // of its panics within restartPeriod
	injection  injection
}

// Send posts a message, and never waits for another process. An idle inline
// actor handles it on this goroutine, before Send returns.
func (c *Child) Send(message any) { c.tree.system.Root.Send(c.pid, message) }

// PID names the actor, so that others can watch it.
func (c *Child) PID() *actor.PID { return c.pid }

// Context ends when the actor begins to stop.
func (c *Child) Context() context.Context { return c.context }

// Stop has the actor stop once it has read the messages that it has now.
func (c *Child) Stop() { c.tree.system.Root.Poison(c.pid) }

// Stopped is closed once the actor and its goroutines have ended for good.
func (c *Child) Stopped() <-chan struct{} { return c.stopped }

// Escalate makes the engine give up, for a cause that no restart would cure.
func (c *Child) Escalate(cause error) { c.tree.fail(cause) }

func (c *Child) receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case *actor.Restarting:
		c.handleLifeCycle(ctx, message)
	case *actor.Stopping:
		c.cancel()
		c.handleLifeCycle(ctx, message)
	case *actor.Stopped:
		c.handleLifeCycle(ctx, message)
		c.release()
	case *actor.Started:
		defer c.reportPanic()
		c.behavior.Handle(c, ctx, message)
		if c.unfinished != nil {
			c.deliver(ctx, c.unfinished)
		}
		c.unfinished, c.failures = nil, 0
		c.injection.recovered()
	case describe:
		defer c.reportPanic()
		message.answer(c.behavior)
	case *actor.Terminated:
		// protoactor delivers this even between a panic and the restart, when the
		// unfinished message must come first. So it goes to the back of the mailbox.
		c.Send(Gone{message.Who})
	case Panic:
		c.injection.arm(message)
	default:
		defer c.reportPanic()
		c.unfinished = message
		c.deliver(ctx, message)
		c.injection.fireIfArmed("at the end of", message)
		c.unfinished, c.failures = nil, 0
	}
}

func (c *Child) deliver(ctx actor.Context, message any) {
	if c.observer != nil {
		defer c.observer.Handled(message, time.Now())
	}
	c.behavior.Handle(c, ctx, message)
}

// handleLifeCycle contains a panic, which here would bring a stopped actor back to life.
func (c *Child) handleLifeCycle(ctx actor.Context, message any) {
	defer func() {
		if reason := recover(); reason != nil {
			c.tree.log.Error("actor panicked while ending", "actor", c.pid.Id, "reason", reason, "stack", string(debug.Stack()))
		}
	}()
	c.behavior.Handle(c, ctx, message)
}

// A failure is what a child tells its parent of a panic.
type failure struct {
	role     Role
	reason   any
	stack    string
	inARow   int    // panics at this message
	exceeded string // the budget that this panic is over, if any
}

// reportPanic charges a panic to the budgets, and passes it on to the parent
// with the stack, which protoactor would drop.
func (c *Child) reportPanic() {
	reason := recover()
	if reason == nil {
		return
	}
	if c.observer != nil {
		c.observer.Panicked(reason)
	}
	c.restarts.Add(1)
	c.tree.restarts.Add(1)
	failed := failure{role: c.role, reason: reason, stack: string(debug.Stack())}
	if _, injected := reason.(injectedPanic); !injected {
		failed.exceeded = c.charge()
		failed.inARow = c.failures
	}
	panic(failed)
}

// charge counts a panic, and says which budget is exceeded, if any.
func (c *Child) charge() (exceeded string) {
	now, policy := time.Now(), c.role.policy()
	c.failures++
	c.recent = append(slices.DeleteFunc(c.recent, func(at time.Time) bool { return now.Sub(at) > restartPeriod }), now)
	switch {
	case c.failures > policy.perMessage:
		exceeded = "keeps failing"
	case len(c.recent) > policy.perPeriod:
		exceeded = fmt.Sprintf("has failed %d times in %v", len(c.recent), restartPeriod)
		c.recent = c.recent[1:] // the log actor lives on, and its list must not grow
	default:
		return ""
	}
	c.unfinished = nil
	return exceeded
}
