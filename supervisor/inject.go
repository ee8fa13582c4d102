package supervisor

import "fmt"

// Panic is an injected fault. The actor panics while it handles its next message.
type Panic struct {
	// Skip is how many of the handler's fault points it passes first. If the
	// handler has no more than that, it panics at its end.
	Skip int
	// Recovered is called once the actor has restarted and finished the message.
	Recovered func()
}

// FaultPoint marks a place in a handler where it has done only part of its work.
// An injected panic may land there.
func (c *Child) FaultPoint() {
	if c.injection.skip--; c.injection.skip < 0 {
		c.injection.fireIfArmed("in the middle of", c.unfinished)
	}
}

// An injection is the state of the panics that an actor has been asked for.
type injection struct {
	armed, fired []Panic
	skip         int // fault points still to pass
}

type injectedPanic string

func (in *injection) arm(fault Panic) { in.armed, in.skip = append(in.armed, fault), fault.Skip }

// fireIfArmed disarms before it panics, so that the second delivery gets through.
func (in *injection) fireIfArmed(where string, message any) {
	if len(in.armed) > 0 {
		in.armed, in.fired = nil, in.armed
		panic(injectedPanic(fmt.Sprintf("injected fault %s %T", where, message)))
	}
}

func (in *injection) recovered() {
	for _, fault := range in.fired {
		fault.Recovered()
	}
	in.fired = nil
}
