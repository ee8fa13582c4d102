// Package runner takes a job's requests to where their pass runs, and verifies
// what comes back. A Worker does the job; each step's Runner knows the place.
package runner

import (
	"context"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Runner is a place where passes run: the engine, a server that it has
// started, or shared servers. It does not verify, count or retry.
type Runner interface {
	// attempt makes one attempt at the batch, and sets the state of its requests
	// as package attempt describes.
	attempt(j *job, b batch)
}

// A batch is the requests of one attempt: calls on functions or a unit, or a whole-build step.
type batch interface {
	// first returns the first request, which is the only one if it is a suspect or has a fault.
	first() attempt.Request
	// runInEngine runs the first request. It leaves the request alone until keep is
	// called, since the pass may return long after the engine has given it up.
	runInEngine(ctx context.Context, pass host.Pass) (keep func(), err error)

	// reuse looks for an idle stream to the service, and open makes a new one.
	reuse(service transport.Service) (found bool)
	open(ctx context.Context, service transport.Service) error
	// exchange sends the requests, and reads their replies.
	exchange(ctx context.Context, service transport.Service, target attempt.Target) error
	// unanswered lists the requests that were in the server when exchange failed.
	unanswered() []attempt.Request
	// locate adds to an error which of the shared servers it came from, if that is known.
	locate(err error) error
}

// A ServerActor is the actor that owns a server's process, or the connections to shared servers.
type ServerActor interface {
	// Connect waits until requests can be sent. It returns the running server, or
	// nil if the servers are shared. With a fault, it replaces the server by one
	// whose start meets that.
	Connect(ctx context.Context, startFault *fault.Hit) (transport.Server, error)
}

// A Caller is what a job needs of the actors around it.
type Caller interface {
	// Ask has the compiler answer a verified query, and returns an encoded wire.Answers.
	Ask(ctx context.Context, seq uint32, query *wire.Query) ([]byte, error)
	// Inject inflicts a fault that acts on an actor, or on the compiler's socket.
	Inject(hit *fault.Hit, server ServerActor)
	// Stuck is called, on another goroutine, if a pass in the engine does not give
	// the worker's goroutine back. The job is then over, and Do never returns.
	Stuck()
}
