// Package actors holds the engine's actors: log, ports, watchdog, server,
// handlers, records, unit and listener. docs/architecture.md shows how they work together.
//
// An actor owns state and goroutines, and decides what happens when. The work
// itself is in internal/engine and internal/pin, which know of no messages.
//
// Most actors have two types here. The exported one is a handle, which fx gives
// to whoever needs the actor; the other is its private state.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package actors

// Directory is the run's own, for sockets and wrappers. Only its owner may enter.
type Directory string

// Root is gimbal's working directory, with links resolved.
type Root string

// offer answers on a one-slot channel, and never waits. A message that is
// delivered twice may find the slot full.
func offer[T any](reply chan<- T, answer T) (taken bool) {
	select {
	case reply <- answer:
		return true
	default:
		return false
	}
}
