// Package fault names the faults that can be injected, decides which attempts
// they hit, and counts them. Package attempt inflicts them.
package fault

import (
	"slices"
	"time"
)

// A Kind is a way to go wrong.
type Kind string

// The kinds. docs/faults.md describes them.
const (
	Crash      Kind = "crash"
	Hang       Kind = "hang"
	SlowStart  Kind = "slow-start"
	Delay      Kind = "delay"
	Drop       Kind = "drop"
	Duplicate  Kind = "duplicate"
	Garbage    Kind = "garbage"
	BadPatch   Kind = "bad-patch"
	Disconnect Kind = "disconnect"
	PortTaken  Kind = "port-taken"
	SlowLink   Kind = "slow-link"
	TornFrame  Kind = "torn-frame"
	Panic      Kind = "panic"
)

func kinds() []Kind {
	return []Kind{Crash, Hang, SlowStart, Delay, Drop, Duplicate, Garbage, BadPatch, Disconnect, PortTaken, SlowLink, TornFrame, Panic}
}

func actors() []string { return []string{"ports", "server", "watchdog", "handlers", "log", "unit"} }

// The sockets that SlowLink and TornFrame act on.
const (
	ServerSocket   = "server"
	CompilerSocket = "compiler"
)

func sockets() []string { return []string{ServerSocket, CompilerSocket} }

const (
	defaultRate      = 0.02
	defaultDelay     = 50 * time.Millisecond
	defaultBandwidth = 100_000
)

// A Spec is one --fault.
type Spec struct {
	Kind Kind
	Rate float64 // the chance that it hits an attempt that it is aimed at
	Aim  Aim

	Delay     time.Duration // of Delay and SlowStart, and the pause in a TornFrame
	Jitter    time.Duration // of Delay: the most that it differs from that, either way
	Actor     string        // of Panic
	Socket    string        // of SlowLink and TornFrame
	Bandwidth uint64        // of SlowLink, in bytes a second
	Cut       bool          // of TornFrame: the socket is closed, so the rest never comes
}

// withDefaults returns a fault that has been given no option but its socket, if it has one.
func withDefaults(kind Kind, socket string) Spec {
	spec := Spec{Kind: kind, Rate: defaultRate, Delay: defaultDelay}
	switch kind {
	case SlowLink:
		spec.Socket, spec.Bandwidth = socket, defaultBandwidth
	case TornFrame: // a compiler cannot connect again, so a cut would fail its unit
		spec.Socket, spec.Cut = socket, socket == ServerSocket
	}
	return spec
}

// Name tells the fault from the others in statistics.
func (s Spec) Name() string {
	if variant := s.Actor + s.Socket; variant != "" {
		return string(s.Kind) + ":" + variant
	}
	return string(s.Kind)
}

// NeedsProcess reports whether the fault acts on a server's process, or on a connection that ends with it.
func (s Spec) NeedsProcess() bool {
	return slices.Contains([]Kind{Crash, Hang, SlowStart, PortTaken}, s.Kind) || s.Cut && s.Socket == ServerSocket
}

// OnSocket reports whether one of the faults acts on that socket's bytes.
func OnSocket(specs []Spec, socket string) bool {
	return slices.ContainsFunc(specs, func(s Spec) bool { return s.Socket == socket })
}

// All returns every fault with its defaults, once for each actor or socket that it can hit.
func All() []Spec {
	var all []Spec
	for _, kind := range kinds() {
		switch spec := withDefaults(kind, ""); kind {
		case Panic:
			for _, spec.Actor = range actors() {
				all = append(all, spec)
			}
		case SlowLink, TornFrame:
			for _, socket := range sockets() {
				all = append(all, withDefaults(kind, socket))
			}
		default:
			all = append(all, spec)
		}
	}
	return all
}
