package runner

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A callBatch is calls of one step on consecutive snapshots of one unit. In a
// server they share one stream, and later ones are sent before earlier ones are answered.
type callBatch struct {
	job    *job
	calls  []*call
	stream *transport.Stream
	// How many of the calls have been sent, and how many of those answered.
	sent, answered int
}

func (b *callBatch) first() attempt.Request { return b.calls[0] }

func (b *callBatch) runInEngine(ctx context.Context, pass host.Pass) (func(), error) {
	return b.calls[0].runInEngine(ctx, pass)
}

func (b *callBatch) reuse(service transport.Service) bool {
	b.stream = b.job.Unit.TakeStream(service, b.suits)
	return b.stream != nil
}

// suits reports whether a stream leads to another of the shared servers than the control's did, if there is one.
func (b *callBatch) suits(stream *transport.Stream) bool {
	controls := b.calls[0].controls
	return controls == nil || controls[0].server == "" || stream.OnlyServer || controls[0].server != stream.Server().String()
}

// gRPC gives new streams to the servers in turn, and does not say how many there are.
const triesForAnotherServer = 8

func (b *callBatch) open(ctx context.Context, service transport.Service) (err error) {
	for try := 1; ; try++ {
		if b.stream, err = service.Open(ctx, b.job.Unit.Context); err != nil {
			return err
		}
		if b.stream.OnlyServer = try == triesForAnotherServer; b.suits(b.stream) {
			return nil
		}
		b.stream.Close()
	}
}

func (b *callBatch) exchange(ctx context.Context, service transport.Service, target attempt.Target) error {
	solo := b.calls[0].Solo()
	if solo {
		b.stream.Tamper = func(reply []byte) ([][]byte, error) { return b.inflict(ctx, reply, target) }
		defer b.calls[0].Impair(target)()
	}
	if b.calls[0].original != nil && target.Process == nil {
		for _, control := range b.calls {
			control.server = b.stream.Server().String()
		}
	}
	cancelClose := context.AfterFunc(ctx, b.stream.Close)
	err := b.converse(ctx)
	// A shared server's solo requests each open a stream, so keeping theirs would pile them up.
	if cancelClose() && err == nil && (!solo || target.Process != nil) {
		b.stream.Tamper = nil
		b.job.Unit.KeepStream(service, b.stream)
	} else {
		b.stream.Close()
	}
	return err
}

// converse gives each call its full time once it is the oldest that is unanswered.
func (b *callBatch) converse(ctx context.Context) error {
	step := b.calls[0].step
	heading := transport.NewHeading(step.Info.Name, step.UnitOptions, step.UnitInputs)
	for end := len(b.calls); b.answered < end; {
		// A pass that asks needs the stream for its answers, so it gets one call at a time.
		for b.sent < end && b.stream.HasRoom() && (b.sent == b.answered || !step.Info.Asks) {
			next := b.calls[b.sent]
			b.stream.Send(heading, next.task.Tables, next.task.Snapshot.Body, b.job.Policy.Sending(next))
			b.sent++
		}
		c := b.calls[b.answered]
		var err error
		if c.reply, err = b.stream.Result(func(query *wire.Query) ([]byte, error) { return c.ask(ctx, query) }); err != nil {
			return err
		}
		b.job.Policy.Received(c)
		b.answered++
		b.job.deadline.Renew()
		if c.reply.Error != "" {
			end = b.sent // the unit may have failed, so send no more
		}
	}
	return nil
}

// inflict returns what the stream is to read in place of a reply.
func (b *callBatch) inflict(ctx context.Context, data []byte, target attempt.Target) ([][]byte, error) {
	replies, reply := [][]byte{data}, &wire.Reply{}
	if reply.UnmarshalVT(data) != nil || reply.Query != nil || reply.Id != b.stream.Awaited() {
		return replies, nil // it is not the one that ends the call
	}
	target.Duplicate = func() { replies = append(replies, data) }
	target.Garble = func() { replies[0] = append(data, attempt.Garbage...) }
	target.BadPatch = func() { replies[0], _ = (&wire.Reply{Id: reply.Id, Patch: attempt.InvalidPatch()}).MarshalVT() }
	err := b.calls[0].Inflict(ctx, target)
	return replies, err
}

// unanswered returns at least one call, even if none was sent.
func (b *callBatch) unanswered() (requests []attempt.Request) {
	for _, c := range b.calls[b.answered:max(b.sent, b.answered+1)] {
		requests = append(requests, c)
	}
	return requests
}

func (b *callBatch) locate(err error) error { return fmt.Errorf("at %s, %w", b.stream.Server(), err) }
