// Package messages declares all that the engine's actors say to each other.
//
// A message whose receiver panics is delivered again after the restart, so
// each must be harmless the second time. A goroutine that needs an answer puts
// a one-slot channel in its message; an actor never waits for one. Any actor may
// also get supervisor.Ended, from a goroutine of its own, supervisor.Gone and
// supervisor.Panic.
//
// It is part of gimbal's engine, and any release may change it. The supported
// API is ir, pass/... and passes/...
package messages

import (
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// An Address is where an actor gets its mail.
type Address interface{ Send(message any) }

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
	// Release ends a lease, if Holder still has it.
	Release struct {
		Address string
		Holder  *actor.PID
	}
)

// To a server actor.
type (
	// Connect asks for a server that is ready, and has one started if there is none.
	Connect struct {
		StartFault *fault.Hit // if set, the running server is replaced by one whose start meets this
		Reply      chan<- Connected
	}
	// Connected answers Connect. An error is final for a server that the engine
	// starts. For shared servers it says that none is healthy now.
	Connected struct {
		Server transport.Server // nil for shared servers
		Err    error
	}
	// Ready comes from the actor's launch goroutine, when its start has succeeded.
	Ready struct{ Server transport.Server }
)

// To the watchdog.
type (
	// Watch has the watchdog check a deadline, now and again until it is off. It
	// comes from whoever turns the deadline on, and from the watchdog's own timers.
	Watch struct{ Deadline *deadline.Deadline }
)

// To the handlers.
type (
	// Submit queues a job. Unit gets Done when it is over.
	Submit struct {
		Job  *work.Job
		Unit Address
		// Reader, if set, is the Next of a unit's reader that offers to do the job on
		// its own goroutine, which saves waking one of the pool's.
		Reader chan<- Order
	}
	// Order goes from the handlers to the goroutine that is to do a job. An empty
	// one comes from a unit, and only lets its reader read more.
	Order struct {
		Worker *runner.Worker
		Job    *work.Job
		Unit   Address
	}
	// Idle says that the job's worker is free again.
	Idle struct{ Job *work.Job }
)

// To the records actor.
type (
	// Keep has a compile's record stored, once its driver has made the output.
	Keep struct{ Compile *account.Compile }
)

// To the log actor.
type (
	// Record is a line for the log, to be written by Handler. It is sent as a pointer.
	Record struct {
		Handler slog.Handler
		Record  slog.Record
	}
)

// To a unit actor.
type (
	// Frames is what the compiler has sent. The reader then waits on Next, for an
	// empty order or for one that it does first, and only then reads more.
	Frames struct {
		Frames []*link.ToEngine
		At     time.Time
		Next   chan<- Order
	}
	// Unreadable says that the compiler's frames can no longer be followed.
	Unreadable struct{ Err error }
	// Ask passes a verified query to the compiler.
	Ask struct {
		Seq   uint32
		Query *wire.Query
		Reply chan<- []byte // an encoded wire.Answers
	}
	// Impair has an injected fault act on the compiler's socket.
	Impair struct{ Hit *fault.Hit }
	// Done hands a job's tasks back.
	Done struct{ Job *work.Job }
)

// Turn tells a unit with large tables that it may read on.
type Turn struct{}

// RuntimesCompiled is to a unit actor, from its goroutine that has compiled the passes'
// runtimes for its compiler. That is waiting for its plan.
type RuntimesCompiled struct{ Symbols, StandardFunctions []string }

// To a unit actor, from the goroutine of its PIN session. They are sent as pointers.
type (
	// PinStarted says how the start of each PIN server went. The compiler is waiting for its plan.
	PinStarted struct{ Servers []work.Registration }
	// PinQuery passes a query to the compiler.
	PinQuery struct{ Query *link.PinQuery }
	// PinDone ends a hook.
	PinDone struct{ Result *work.HookResult }
)
