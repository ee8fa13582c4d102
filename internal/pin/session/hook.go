package session

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/transport"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// A request is one hook's run for one event. Its server serves nobody else, so
// every failed attempt is its own fault.
type request struct {
	attempt.State
	hook
	event *link.PinEvent

	// These are of the present attempt, and count only if it is accepted.
	nextClient model.Client
	turns      []turn
	seen       []uint32
	edits      []model.Edit
	shutDown   bool
}

func (r *request) Subject() attempt.Subject {
	return attempt.Subject{
		Step: r.pass.Step, Unit: r.unit, Function: r.event.Name, Instance: strconv.Itoa(r.events),
		Track: r.unit.Track, Request: trace.Request{Unit: r.unit.Track, Number: uint32(r.events), Hook: true},
	}
}

// try makes one attempt.
func (r *request) try() {
	if r.Retries > 0 {
		r.discardServer()
		r.retrying = true
	}
	r.Err = r.run()
	r.Answered = r.Err == nil
	if r.broken != nil {
		r.Err = transport.Permanent(r.Err)
	}
}

func (r *request) run() error {
	startFault := r.TakeStartFault()
	isNew := r.server == nil || startFault != nil
	if isNew {
		if err := r.restart(startFault); err != nil {
			return err
		}
	}
	ctx, stop := r.deadline.Start(r.unit.Context)
	defer stop()
	defer func() { r.policy.NoteTimeout(r, context.Cause(ctx)) }()
	defer context.AfterFunc(ctx, r.server.Process().Kill)() // nothing else ends a wait for the server
	if isNew {
		if err := r.repeatHistory(); err != nil {
			return r.explain(ctx, err)
		}
		r.deadline.Renew()
	}
	defer r.Impair(r.target())()
	return r.explain(ctx, r.converse(ctx))
}

func (r *request) target() attempt.Target {
	process := r.server.Process()
	return attempt.Target{
		Process: process, Disconnect: process.Disconnect, Shaper: process.Shaper,
		Actors: func(hit *fault.Hit) { r.caller.Inject(hit, r.actor) },
	}
}

// converse fires the hook, and answers the server's calls until it says that the hook is complete.
func (r *request) converse(ctx context.Context) (err error) {
	r.nextClient, r.turns = r.client, nil
	firing := r.nextClient.Begin(r.event)
	defer func() { r.seen = firing.Seen() }()
	now, size := turn{hook: r.index, function: r.event.Function}, 0
	for !firing.ShutDown {
		if now.received, err = r.send(&now); err != nil {
			return err
		}
		// Past this size the history is dropped anyway.
		if size += len(now.result.Value) + len(now.received.Value); size <= 2*maxHistory || r.control != nil {
			r.turns = append(r.turns, now)
		}
		if now.received.Completes() {
			if err := r.complete(ctx, firing, &now); err != nil || now.received.Completes() {
				return err
			}
		}
		now = turn{call: now.received}
		fetched := firing.Fetched()
		if now.result, err = firing.Answer(now.call); errors.Is(err, model.ErrUnknownCall) {
			return err
		} else if err != nil {
			return transport.Permanent(err)
		}
		now.duplicate = now.result.Repeatable() && r.Take(fault.Duplicate) != nil
		// A hook for the whole unit gets the time of a request for each function.
		if firing.Fetched() > fetched {
			r.deadline.Renew()
		}
	}
	r.relay()
	r.shutDown, r.edits = true, nil
	return nil
}

// complete turns the hook's edits into patches, and then lets an injected fault act on the last turn.
func (r *request) complete(ctx context.Context, firing *model.Firing, last *turn) (err error) {
	r.relay()
	resume := r.deadline.Pause()
	r.edits, err = firing.Edits()
	if resume(); err != nil {
		return transport.Permanent(err)
	}
	// PIN's messages have no ids to tell a duplicate by, so converse sends one to the server instead.
	target := r.target()
	target.Garble = func() { last.received = pin.Message{Attribute: attempt.Garbage} }
	if len(r.edits) > 0 {
		target.BadPatch = func() { r.edits[0].Patch, _ = attempt.InvalidPatch().MarshalVT() }
	}
	if err := r.Inflict(ctx, target); err != nil {
		return lostError{err, last}
	}
	return nil
}

// Accept holds the edits to the rules that every patch must meet.
func (r *request) Accept() error {
	for _, edit := range r.edits {
		unit, err := r.unit.IR(r.tables)
		if err == nil {
			err = host.Verify(unit, edit.Snapshot, edit.Patch)
		}
		if err != nil {
			return fmt.Errorf("its edits leave '%s' invalid: %w", edit.Name, err)
		}
	}
	if err := r.agrees(r.turns); err != nil {
		return err
	}
	r.server.Process().NoteAnswer()
	r.client = r.nextClient
	r.record(r.turns)
	return nil
}

// GiveUp leaves the hook out of the history, so a later process will not repeat what it printed.
func (r *request) GiveUp() {
	r.discardServer()
	r.outputShown = r.outputRecorded
}

// discardServer ends a process whose state includes a failed attempt.
func (r *request) discardServer() {
	r.relay()
	r.kill()
}
