// Package attempt is the one loop that tries a request until its answer is
// accepted or its retries are spent. A pass on a function, a pass on a unit, a
// whole-build step and a PIN hook are all requests.
//
// Each attempt ends in one of three ways:
//
//   - It is answered, and the answer is verified. If that fails, so has the attempt.
//   - It fails by the request's own fault, which costs a retry.
//   - It is interrupted through no known fault of the request's, as when a server
//     dies with other requests in it too. The request is tried again at no cost.
package attempt

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Request is one pass's work on one subject. It embeds a State.
type Request interface {
	Subject() Subject
	// Accept verifies the answer of the present attempt, and keeps it if it is good.
	Accept() error
	// Wanted reports whether the result is still of use.
	Wanted() bool
	// GiveUp is called once no attempt is left. The cause is in the State.
	GiveUp()
	AttemptState() *State
}

// A Subject names a request for the log and for the fault injector.
type Subject struct {
	Step     *plan.Step
	Unit     *work.Unit // nil for the whole build
	Task     *work.Task // nil for that, and for a PIN hook
	Function string
	Instance string // tells apart the PIN hooks of one function
	Control  bool   // it is the copy that --twice compares a request with

	Track   *trace.Track // where its attempts show: a worker's, or else its unit's
	Request trace.Request
}

// Disagreement is the failure of a request under --twice.
func Disagreement(difference string) error {
	return disagreement{transport.Permanent(fmt.Errorf("it is not deterministic, since two runs gave different replies: %s", difference))}
}

// IsDisagreement reports whether an error comes from Disagreement.
func IsDisagreement(err error) bool { return errors.As(err, new(disagreement)) }

type disagreement struct{ error }

func (d disagreement) Unwrap() error { return d.error }

// A State is how far a request has come.
type State struct {
	// Whoever makes an attempt sets one of these two, or neither if it was interrupted.
	Answered bool
	Err      error

	Retries int // used so far: at most Policy.Retries
	// Suspect says that the request was in a server that died or hung. It is sent
	// alone from then on, which shows whether it was the cause.
	Suspect bool
	// FailedByInjection says that an injected fault has made the present attempt fail.
	FailedByInjection bool

	pending  *fault.Hit   // chosen for the present attempt, and not yet inflicted
	injected []*fault.Hit // which a good answer will have overcome
	over     bool
	traced
}

// AttemptState implements Request for the type that embeds s.
func (s *State) AttemptState() *State { return s }

// Wanted is the default for a Request.
func (*State) Wanted() bool { return true }

// GiveUp is the default for a Request, whose caller then reads Err.
func (*State) GiveUp() {}

// Solo reports whether the request must have its batch to itself.
func (s *State) Solo() bool { return s.Suspect || s.pending != nil }

// A Policy is what all of a run's requests have in common.
type Policy struct {
	Retries int
	Faults  *fault.Injector
	Log     *slog.Logger
	Hops    *report.Hops // nil unless hops are timed
	// These are nil unless the run is traced. A span on Recoveries lasts from a fault until it is overcome.
	Tracer     *trace.Tracer
	Recoveries *trace.Track
}

// Run takes the requests through their attempts, until all are over or ctx ends.
// The function try makes one attempt at each request of a batch, in order.
func Run[R Request](ctx context.Context, p *Policy, requests []R, try func(batch []R)) {
	for _, r := range requests {
		p.chooseFault(r)
	}
	for ctx.Err() == nil {
		if requests = slices.DeleteFunc(requests, func(r R) bool { return r.AttemptState().over || !r.Wanted() }); len(requests) == 0 {
			return
		}
		// A batch ends before the first solo request, or is that request.
		size := slices.IndexFunc(requests, func(r R) bool { return r.AttemptState().Solo() })
		if size < 0 {
			size = len(requests)
		}
		batch := requests[:max(size, 1)]

		began := p.Now()
		try(batch)
		if p.Tracer != nil {
			traceAttempts(batch, began, time.Now())
		}
		began = p.Hops.Since(report.HopPass, began)
		for _, r := range batch {
			p.conclude(ctx, r)
		}
		p.Hops.Since(report.HopVerify, began)
	}
}

// conclude acts on the outcome of an attempt.
func (p *Policy) conclude(ctx context.Context, r Request) {
	s := r.AttemptState()
	if s.Answered {
		s.Err = p.verify(r)
	}
	switch {
	case s.Answered && s.Err == nil:
		s.over = true
		for _, hit := range s.injected {
			hit.Recovered()
		}
	case s.Err != nil && ctx.Err() == nil:
		p.Fail(r, s.Err)
	case s.sent && ctx.Err() == nil: // it was interrupted, and is tried again at no cost
		p.mark(r, "retry", "its server was lost, which is not held against it")
	}
	s.sent = false
}

// Fail charges the request with a failed attempt. It then has another, or is given up.
func (p *Policy) Fail(r Request, cause error) {
	s, subject := r.AttemptState(), r.Subject()
	if n := len(s.injected); n > 0 && s.injected[n-1].Attempt.Number == s.Retries+1 {
		cause = fmt.Errorf("under the injected fault %s, %w", s.injected[n-1].Name(), cause)
	}
	p.Log.Warn("attempt failed", "source", subject.Unit.Path(), "function", subject.Function,
		"pass", subject.Step.Info.Name, "attempt", s.Retries+1, "cause", cause)
	if s.Retries >= p.Retries || transport.IsPermanent(cause) {
		s.Err, s.over = cause, true
		p.mark(r, "given up", cause.Error())
		r.GiveUp()
		return
	}
	s.Retries++
	p.mark(r, "retry", cause.Error())
	s.Answered, s.Err, s.FailedByInjection = false, nil, false
	p.chooseFault(r)
}
