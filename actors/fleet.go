package actors

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// So many servers may seem healthy, yet not answer, before a request gives up.
const mostSilentServers = 8

// A Fleet is the server actor of a grpc:// source. Its servers are shared, so
// it owns only the connections to them, and can neither stop nor start one.
type Fleet struct {
	post
	servers *transport.Fleet
	down    atomic.Bool // waiting for a healthy server has been in vain
}

// JoinFleet takes over the connections, and has the servers describe themselves.
func (c *Crew) JoinFleet(ctx context.Context, name string, servers *transport.Fleet) (*Fleet, error) {
	f := &Fleet{post: post{crew: c, name: name, traffic: newTraffic()}, servers: servers}
	f.self = c.Tree.Spawn(supervisor.Server, f)
	c.posts = append(c.posts, &f.post)
	f.down.Store(true) // a wrong address or certificate is not worth waiting for
	return f, f.reach(ctx, servers.Describe)
}

// Handle implements supervisor.Behavior.
func (f *Fleet) Handle(_ *supervisor.Child, _ actor.Context, message any) {
	if _, stopping := message.(*actor.Stopping); stopping {
		f.servers.Close()
	}
}

// Describe implements supervisor.Describer.
func (f *Fleet) Describe() supervisor.State {
	if f.servers.Healthy() {
		return supervisor.State{Doing: f.name + ": ready"}
	}
	return supervisor.State{Doing: f.name + ": no server is healthy"}
}

// within runs do under a deadline of its own.
func (f *Fleet) within(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	d := &deadline{watchdog: f.crew.watchdog, limit: limit}
	d.start(cancel)
	defer d.stop()
	if err := do(ctx); err == nil || ctx.Err() == nil {
		return err
	}
	return context.Cause(ctx)
}

// awaitHealth gives the servers time to come back, but only once in an outage:
// every function of a build would wait otherwise.
func (f *Fleet) awaitHealth(ctx context.Context) {
	if f.servers.Healthy() || f.down.Load() {
		return
	}
	if errors.As(f.within(ctx, max(f.crew.Settings.Timeout, leastStartTime), f.servers.AwaitHealth), new(timeout)) {
		f.down.Store(true)
	}
}

// reach tries one server after another until one answers a greeting. No pass
// has run by then, so a failure costs no retry, and an error is final.
func (f *Fleet) reach(ctx context.Context, greet func(context.Context) error) error {
	for failures := 1; ; failures++ {
		f.awaitHealth(ctx)
		// The margin lets gRPC give up first, since it can say why.
		err := f.within(ctx, transport.Silence+time.Second, greet)
		switch {
		case err == nil:
			f.down.Store(false)
			return nil
		case !mayBeGone(err) || ctx.Err() != nil:
			return fmt.Errorf("%s: %w", f.name, err)
		case failures == mostSilentServers || f.down.Load() && !f.servers.Healthy():
			return fmt.Errorf("no server of %s is healthy: %w", f.name, err)
		}
		f.crew.logger.Warn("shared server did not answer", "source", f.name, "cause", err)
		_ = pause(ctx, supervisor.ProcessBackoff(failures))
	}
}

// mayBeGone reports whether an error could come from a server's death or a broken network.
func mayBeGone(err error) bool {
	return errors.Is(err, transport.ErrLost) || errors.As(err, new(timeout))
}

// Runner returns a Runner that sends the step's requests to the servers.
func (f *Fleet) Runner(step *plan.Step) Runner {
	return shared{f, transport.Heading(step.Info.Name, step.Options)}
}

type shared struct {
	*Fleet
	heading []byte
}

// Other engines use these servers too, so no request is ever known to have been
// alone in one. The first loss or timeout is free, and makes a suspect; any
// later one is charged, or a function that kills servers would go on for ever.
func (r shared) run(b *batch) {
	x := &exchange{batch: b, post: &r.post, heading: r.heading}
	suspect := b.calls[0].suspect
	// An idle stream may have died unnoticed, which must not be held against a call.
	trusted := !suspect && b.calls[0].fault == nil
	if trusted {
		x.stream = r.traffic.pop(b.unit)
	}
	if x.stream == nil {
		if err := r.reach(b.unit.Context, func(ctx context.Context) (err error) {
			x.stream, err = r.servers.Open(ctx, b.unit.Context)
			return err
		}); err != nil {
			b.calls[0].err = hopeless{err}
			return
		}
	}

	ctx, cancel := context.WithCancelCause(b.unit.Context)
	defer cancel(nil)
	b.deadline.start(func(late error) {
		cancel(late)
		x.stream.Close()
	})
	err := x.converse(ctx)
	b.deadline.stop()
	r.traffic.putBack(b.unit, x.stream, trusted && err == nil && ctx.Err() == nil && x.answered == x.sent)
	if err == nil || b.unit.Context.Err() != nil {
		return
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	unanswered := x.unanswered()
	if !mayBeGone(err) || suspect || x.struck {
		unanswered[0].err = fmt.Errorf("at %s, %w", x.stream.Server(), err)
		return
	}
	r.crew.logger.Warn("shared server lost", "source", r.name, "server", x.stream.Server(), "cause", err)
	for _, c := range unanswered {
		c.suspect = true
	}
}

func (r shared) gather(ctx context.Context, g *gathering) (*wire.GatherReply, error) {
	for {
		r.awaitHealth(ctx)
		struck := g.fault != nil
		data, err := g.exchange(ctx, &r.post, nil, r.servers.Gather)
		switch {
		case err == nil:
			return decodeGathered(data)
		case errors.Is(err, transport.ErrOtherCode):
			return nil, hopeless{err}
		case !mayBeGone(err) || g.suspect || struck || ctx.Err() != nil:
			return nil, err
		}
		r.crew.logger.Warn("shared server lost", "source", r.name, "cause", err)
		g.suspect = true
	}
}
