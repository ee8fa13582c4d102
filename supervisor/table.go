// Package supervisor declares the engine's actor tree, and keeps it running.
//
// Every actor is a child of one top actor. A panic restarts the actor, which
// keeps its Behavior and its mailbox, and is given the same message again. So
// a handler must be able to continue from wherever its last run stopped.
//
// A handler never waits for another process. It starts a goroutine for that with
// [Child.Go], and is told when the goroutine ends.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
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
	Records
	Unit
	Listener
	roles
)

// A lastResort is what follows when an actor has used up either of its budgets.
type lastResort int

const (
	dropMessage lastResort = iota
	stopActor
	stopEngine
)

// restartPeriod is the window of time over which an actor's restarts are counted.
const restartPeriod = 10 * time.Second

type policy struct {
	name string
	// An inline actor is on the path of every function or unit. When it is idle it runs
	// on its sender's goroutine, which saves waking another.
	inline bool
	// The restarts that one message may cause, and that all messages together may
	// cause in restartPeriod. Injected panics count towards neither.
	perMessage, perPeriod int
	then                  lastResort
}

func (r Role) policy() policy {
	return [roles]policy{
		Log:      {"log", false, 1, 10, dropMessage},
		Ports:    {"ports", false, 3, 10, stopEngine},
		Watchdog: {"watchdog", false, 3, 10, stopEngine},
		Server:   {"server", false, 3, 10, stopEngine},
		Handlers: {"handlers", true, 3, 10, stopEngine},
		Records:  {"records", true, 3, 10, stopEngine},
		Unit:     {"unit", true, 2, 10, stopActor},
		Listener: {"listener", false, 3, 10, stopEngine},
	}[r]
}

func (r Role) String() string { return r.policy().name }

// ProcessStarts is how many times in a row a server's process may fail to start.
const ProcessStarts = 4

// ProcessBackoff is the pause before a server's next process, after so many in
// a row have ended without answering a request.
func ProcessBackoff(failures int) time.Duration { return backoff(failures-2, 5*time.Millisecond) }

// restartBackoff is the pause before an actor's restart, after so many panics at one message.
func restartBackoff(failures int) time.Duration { return backoff(failures-1, time.Millisecond) }

// backoff is the nth of a series of pauses that double up to 100 ms. There is none before the first.
func backoff(n int, first time.Duration) time.Duration {
	if n <= 0 {
		return 0
	}
	return min(first<<min(n-1, 20), 100*time.Millisecond)
}
