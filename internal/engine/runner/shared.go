package runner

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// So many servers may seem healthy, yet not answer, before a request gives up.
const mostSilentServers = 8

// Shared is the Runner for the servers of a grpc:// source. Other engines use
// them too, so this one can neither stop nor start them.
type Shared struct {
	Name     string
	Servers  *transport.Fleet
	Actor    ServerActor
	Watchdog deadline.Watchdog
	Log      *slog.Logger
}

// Describe has the servers describe their passes. It does not wait for one to
// become healthy, since the likely cause is a wrong address or certificate.
func (r *Shared) Describe(ctx context.Context) error { return r.reach(ctx, false, r.Servers.Describe) }

// No request is ever known to have been alone in a shared server. So its first
// loss or timeout is free, and makes it a suspect. Any later one is charged, or a
// function that kills servers would go on for ever.
func (r *Shared) attempt(j *job, b batch) {
	first := b.first().AttemptState()
	// An idle stream may have died unnoticed, which must not be held against a suspect.
	if first.Solo() || !b.reuse(r.Servers) {
		if err := r.reach(j.Unit.Context, true, func(ctx context.Context) error { return b.open(ctx, r.Servers) }); err != nil {
			first.Err = transport.Permanent(err)
			return
		}
	}
	err := j.deadline.Run(j.Unit.Context, func(ctx context.Context) error {
		return b.exchange(ctx, r.Servers, attempt.Target{
			Disconnect: func() {}, // a failed exchange closes its stream, and the connection is not this request's
			Shaper:     r.Servers.Shaper,
			Actors:     func(hit *fault.Hit) { j.caller.Inject(hit, r.Actor) },
		})
	})
	if err == nil || j.Unit.Context.Err() != nil {
		return
	}
	unanswered := b.unanswered()
	j.Policy.NoteTimeout(unanswered[0], err)
	if !serverMayBeGone(err) || first.Suspect || first.FailedByInjection {
		unanswered[0].AttemptState().Err = b.locate(err)
		return
	}
	r.Log.Warn("shared server lost", "source", r.Name, "cause", b.locate(err))
	for _, request := range unanswered {
		request.AttemptState().Suspect = true
	}
}

// reach tries one server after another until one answers a greeting. No pass
// has run by then, so a failure costs no retry, and an error is final.
func (r *Shared) reach(ctx context.Context, awaitHealth bool, greet func(context.Context) error) error {
	for failures := 1; ; failures++ {
		down := !awaitHealth
		if awaitHealth {
			_, err := r.Actor.Connect(ctx, nil)
			down = err != nil
		}
		// It greets even in an outage, and with a margin, so that gRPC fails first and says why.
		err := deadline.New(r.Watchdog, transport.Silence+time.Second).Run(ctx, greet)
		switch {
		case err == nil:
			return nil
		case !serverMayBeGone(err) || ctx.Err() != nil:
			return fmt.Errorf("%s: %w", r.Name, err)
		case failures == mostSilentServers || down && !r.Servers.Healthy():
			return fmt.Errorf("no server of %s is healthy: %w", r.Name, err)
		}
		r.Log.Warn("shared server did not answer", "source", r.Name, "cause", err)
		_ = deadline.Sleep(ctx, supervisor.ProcessBackoff(failures))
	}
}
