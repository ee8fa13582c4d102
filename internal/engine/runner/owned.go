package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Owned returns a Runner for a pass server that the engine has started. All of
// that server's steps must share it. Name is the user's word for the server.
func Owned(name string, actor ServerActor) Runner {
	return &owned{name: name, actor: actor, users: newOccupancy()}
}

type owned struct {
	name  string
	actor ServerActor
	users *occupancy
}

// When a server dies or hangs, any request in it may be the cause. So a request
// is charged only if it was the only one; otherwise all become suspects, and
// each is tried again with the server to itself. Any other error is charged to
// the oldest unanswered request.
func (r *owned) attempt(j *job, b batch) {
	first := b.first().AttemptState()
	startFault := first.TakeStartFault()
	use, err := r.users.enter(j.Unit.Context, first.Suspect || startFault != nil)
	if err != nil {
		return
	}
	defer use.leave()
	connected, err := r.actor.Connect(j.Unit.Context, startFault)
	if err != nil {
		first.Err = transport.Permanent(err)
		return
	}
	server, process := connected.(*transport.PassServer), connected.Process()

	err = j.deadline.Run(j.Unit.Context, func(ctx context.Context) error {
		if !b.reuse(server) {
			if err := b.open(ctx, server); err != nil {
				return err
			}
		}
		return b.exchange(ctx, server, attempt.Target{
			Process: process, Disconnect: process.Disconnect, Shaper: process.Shaper,
			Actors: func(hit *fault.Hit) { j.caller.Inject(hit, r.actor) },
		})
	})
	if first.Answered {
		process.NoteAnswer()
	}
	if err == nil || j.Unit.Context.Err() != nil {
		return
	}
	unanswered := b.unanswered()
	oldest := unanswered[0].AttemptState()
	j.Policy.NoteTimeout(unanswered[0], err)
	if !serverMayBeGone(err) {
		oldest.Err = err
		return
	}
	if deadline.Missed(err) {
		process.Explain("killed, since a request " + err.Error())
	}
	process.Kill() // nothing else stops a hung pass
	onlyCause := len(unanswered) == 1 && use.alone() && !process.KilledWithoutBlame()
	if onlyCause || first.FailedByInjection { // otherwise Err stays unset, and all are tried again at no cost
		oldest.Err = r.explain(j.Unit.Context, server, err)
	}
	for _, request := range unanswered {
		state := request.AttemptState()
		state.Suspect = !state.FailedByInjection // an injected fault says nothing about the request
	}
}

// serverMayBeGone reports whether an error could come from a server that has died or hangs.
func serverMayBeGone(err error) bool {
	return errors.Is(err, transport.ErrLost) || deadline.Missed(err)
}

// explain says what became of a server that a request has brought down.
func (r *owned) explain(ctx context.Context, server transport.Server, err error) error {
	if !errors.Is(err, transport.ErrLost) {
		return err
	}
	if _, ended := deadline.Await(ctx, server.Process().Exited()); ended != nil {
		return err
	}
	return fmt.Errorf("its server %s crashed or hung up: %s", r.name, transport.DescribeExit(server))
}
