// Package messages declares all that the engine's actors say to each other.
//
// A message whose receiver panics is delivered again after the restart, so
// each must be harmless the second time. A goroutine that needs an answer puts
// a one-slot channel in its message; an actor never waits for one.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass, pass/passtest and passes.
package messages

import (
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// An Address is where an actor gets its mail.
type Address interface{ Send(message any) }

// To any actor.
type (
	// Panic is an injected fault: the actor panics, and Restarted is called once
	// it runs again.
	Panic struct{ Restarted func() }
)

// To the ports actor.
type (
	// Lease asks for an address to listen on, until Release or Holder's end.
	Lease struct {
		Network string // "unix", or "tcp" for a loopback port
		Holder  *actor.PID
		Reply   chan<- Leased
	}
	// Leased answers Lease.
	Leased struct {
		Address string
		Err     error
	}
	// Release ends a lease.
	Release struct{ Address string }
)

// To a server actor.
type (
	// Connect asks for the running process, which is started if there is none.
	Connect struct {
		Obstacle *fault.Hit // a fault for that start to meet, if any
		Reply    chan<- Connected
	}
	// Connected answers Connect. An error is final.
	Connected struct {
		Process *transport.Process
		Err     error
	}
	// Ready says that a start has succeeded.
	Ready struct{ Process *transport.Process }
	// Exited says that start number Start is over, and its process reaped.
	Exited struct {
		Start int
		Err   error // why it never became ready, if so
	}
)

// To the watchdog.
type (
	// Watch has the watchdog look after a deadline until it is off.
	Watch struct{ Deadline Deadline }
	// Alarm comes from the timer of a watched deadline.
	Alarm struct{ Deadline Deadline }
)

// A Deadline may move without a message, which keeps the watchdog off the
// path of a request.
type Deadline interface {
	// Check enforces the deadline. It returns the time until the next check, or 0
	// if it is off.
	Check() time.Duration
}

// To the handlers.
type (
	// Submit queues a job. Its unit gets Done.
	Submit struct {
		Job   *work.Job
		Unit  Address
		First bool // it goes to the head of its queue
		// Reader, if set, is the More of a reader that offers its goroutine for the
		// job, which saves waking another.
		Reader chan<- Order
	}
	// Order goes from the handlers to the goroutine that is to be the worker.
	Order struct {
		Worker int
		Job    *work.Job
		Unit   Address
	}
	// Idle says that a worker has finished a job.
	Idle struct {
		Worker int
		Job    *work.Job
	}
)

// To the log actor.
type (
	// Record is a line for the log, to be written by Handler.
	Record struct {
		Handler slog.Handler
		Record  slog.Record
	}
)

// To a unit actor.
type (
	// Frames is what the compiler has sent. No more is read until an order
	// comes on More, and has been carried out unless it is empty.
	Frames struct {
		Frames []*link.ToEngine
		At     time.Time
		More   chan<- Order
	}
	// Unreadable says that the compiler's frames can no longer be followed.
	Unreadable struct{ Err error }
	// HungUp says that the compiler has closed the connection.
	HungUp struct{}
	// Ask passes a verified query to the compiler.
	Ask struct {
		Seq   uint32
		Query *wire.Query
		Reply chan<- []byte // an encoded wire.Answers
	}
	// Done hands a job's tasks back.
	Done struct{ Job *work.Job }
)
