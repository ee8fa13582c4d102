package supervisor

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// A Goroutine does the waiting for an actor, its owner.
type Goroutine struct {
	owner *Child
	ended atomic.Bool
}

// Ended tells an actor that one of its goroutines is over. Each sends it once,
// unless the actor is stopping, when only a panic matters, and that is logged.
type Ended struct {
	Goroutine *Goroutine
	Err       error // what it returned, its panic, or ErrAbandoned
}

// ErrAbandoned is the error of a goroutine that its owner no longer waits for.
var ErrAbandoned = errors.New("the goroutine was abandoned")

// Go runs work on a goroutine that the actor owns. The work must end soon after
// the actor's Context does, since the actor has not stopped until it has. Only
// the actor's handler and its goroutines may call Go.
func (c *Child) Go(work func(*Goroutine) error) *Goroutine {
	g := &Goroutine{owner: c}
	c.running.Add(1)
	go func() {
		err := errors.New("internal error in gimbal: a goroutine called runtime.Goexit")
		defer func() {
			if reason := recover(); reason != nil {
				c.tree.log.Error("goroutine panicked", "actor", c.pid.Id, "reason", reason, "stack", string(debug.Stack()))
				err = fmt.Errorf("internal error in gimbal: %v", reason)
			}
			g.end(err)
		}()
		err = work(g)
	}()
	return g
}

// GoFunc is Go for work that has no result.
func (c *Child) GoFunc(work func()) {
	c.Go(func(*Goroutine) error {
		work()
		return nil
	})
}

// Abandon writes off a goroutine that is stuck in code which nothing can
// interrupt. Its owner hears that it has ended, and can stop without it.
func (g *Goroutine) Abandon() { g.end(ErrAbandoned) }

func (g *Goroutine) end(err error) {
	if g.ended.Swap(true) {
		return
	}
	if g.owner.context.Err() == nil {
		g.owner.Send(Ended{g, err})
	}
	g.owner.release()
}

// release counts the end of a goroutine or of the actor itself. The last one stops the child.
func (c *Child) release() {
	if c.running.Add(-1) == 0 {
		c.tree.remove(c)
		close(c.stopped)
	}
}
