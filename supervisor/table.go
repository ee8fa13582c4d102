// Package supervisor declares the engine's actor tree, and keeps it running.
//
// Every actor is a child of one top actor. A panic restarts the actor, with
// its mailbox, and the message in hand is delivered again. So an actor keeps
// what it must not lose in its Behavior, and rebuilds the rest on
// actor.Started.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass, pass/passtest and passes.
package supervisor

import "time"

// A Role is a kind of actor.
type Role int

// The roles, in the order in which they start. They stop in reverse.
const (
	Log Role = iota
	Ports
	Watchdog
	Server
	Handlers
	Unit
	roles
)

// What follows when one message has used up an actor's restarts.
type lastResort int

const (
	dropMessage lastResort = iota
	stopActor
	stopEngine
)

type policy struct {
	name string
	// The actor is on the path of every function. When it is idle it runs on
	// its sender's goroutine, which saves a wake-up.
	hot      bool
	restarts int // for one message
	backoff  backoff
	then     lastResort
}

func (r Role) policy() policy {
	const ms = time.Millisecond
	return [roles]policy{
		Log:      {"log", false, 1, backoff{1, ms, 10 * ms}, dropMessage},
		Ports:    {"ports", false, 3, backoff{1, ms, 100 * ms}, stopEngine},
		Watchdog: {"watchdog", false, 3, backoff{1, ms, 100 * ms}, stopEngine},
		Server:   {"server", false, 3, backoff{1, ms, 100 * ms}, stopEngine},
		Handlers: {"handlers", true, 3, backoff{1, ms, 100 * ms}, stopEngine},
		Unit:     {"unit", true, 2, backoff{1, ms, 10 * ms}, stopActor},
	}[r]
}

func (r Role) String() string { return r.policy().name }

// ProcessStarts is how many times in a row a server's process may fail to start.
const ProcessStarts = 4

// ProcessBackoff is the pause before a server's next process, after so many in
// a row have ended without answering a request.
func ProcessBackoff(failures int) time.Duration {
	return backoff{2, 5 * time.Millisecond, 100 * time.Millisecond}.after(failures)
}

// A backoff is no pause for the first few failures, then one that doubles.
type backoff struct {
	free        int
	first, most time.Duration
}

func (b backoff) after(failures int) time.Duration {
	if failures <= b.free {
		return 0
	}
	return min(b.first<<min(failures-b.free-1, 20), b.most)
}
