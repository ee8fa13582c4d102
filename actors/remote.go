package actors

import (
	"context"
	"errors"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Runner returns a Runner that sends the step's requests to the server.
func (s *Server) Runner(step *plan.Step) Runner {
	return remote{s, transport.Heading(step.Info.Name, step.Options)}
}

type remote struct {
	server  *Server
	heading []byte
}

// When a server dies or hangs, any request in it may be the cause. So a request
// is charged only if it was the only one; otherwise all become suspects, and
// each is tried again with the server to itself.
func (r remote) run(b *batch) {
	s, head := r.server, b.calls[0]
	obstacle := obstacleFor(head)
	visit, err := s.traffic.enter(b.unit.Context, head.suspect || obstacle != nil)
	if err != nil {
		return
	}
	defer visit.leave()
	process, err := s.connect(b.unit.Context, nil)
	if err == nil && obstacle != nil {
		head.suffer()
		process, err = s.connect(b.unit.Context, obstacle)
	}
	if err != nil {
		head.err = hopeless{err}
		return
	}

	x := &exchange{batch: b, post: &s.post, heading: r.heading, process: process}
	if err = x.run(); err == nil || b.unit.Context.Err() != nil {
		return
	}
	unanswered := x.unanswered()
	if !mayBeGone(err) {
		unanswered[0].err = err
		return
	}
	process.Kill()
	if x.struck || len(unanswered) == 1 && visit.alone() && s.sacrificed.Load() != process {
		unanswered[0].err = s.explain(b.unit.Context, process, err)
		unanswered[0].suspect = !x.struck
		return
	}
	for _, c := range unanswered {
		c.suspect = true
	}
}

// An exchange is one batch's use of one stream.
type exchange struct {
	*batch
	post     *post
	heading  []byte
	process  *transport.Process // nil if the server is shared
	stream   *transport.Stream
	sent     int
	answered int
	struck   bool // an injected fault has doomed the attempt
}

func (x *exchange) unanswered() []*call { return x.calls[x.answered:max(x.sent, x.answered+1)] }

func (x *exchange) run() (err error) {
	ctx, cancel := context.WithCancelCause(x.unit.Context)
	defer cancel(nil)
	x.deadline.start(func(late error) {
		cancel(late)
		x.process.Kill() // nothing else stops a hung pass
		x.process.Disconnect()
	})
	defer func() {
		x.deadline.stop()
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		x.post.traffic.putBack(x.unit, x.stream, err == nil && x.answered == x.sent)
	}()
	if x.stream, err = x.post.traffic.take(x.unit, x.process); err != nil {
		return err
	}
	return x.converse(ctx)
}

// converse sends requests ahead of the replies. Only the oldest is charged time.
func (x *exchange) converse(ctx context.Context) error {
	x.inflict(ctx)
	for end := len(x.calls); x.answered < end; {
		for x.sent < end && x.stream.HasRoom() && (x.sent == x.answered || !x.step.Info.Asks) {
			task := x.calls[x.sent].task
			x.stream.Send(x.heading, task.Tables, task.Snapshot.Body)
			x.sent++
		}
		c := x.calls[x.answered]
		if err := x.receive(ctx, c); err != nil {
			return err
		}
		x.answered++
		x.deadline.renew()
		if c.reply.Error != "" {
			end = x.sent // the unit may be lost, so send no more
		}
	}
	return nil
}

func (x *exchange) receive(ctx context.Context, c *call) error {
	for {
		reply, err := x.stream.Receive()
		if err != nil {
			return err
		}
		if reply.Query == nil || reply.Error != "" {
			c.reply = reply
			return nil
		}
		answers, err := x.ask(ctx, c.task, reply.Query)
		if err != nil {
			return err
		}
		x.stream.Answer(answers)
	}
}

// explain says what became of a server that a request has brought down.
func (s *Server) explain(ctx context.Context, process *transport.Process, err error) error {
	if !errors.Is(err, transport.ErrLost) {
		return err
	}
	if _, gone := await(ctx, process.Exited()); gone != nil {
		return err
	}
	return fmt.Errorf("its server %s crashed or hung up: %s", s.name, process.Obituary())
}
