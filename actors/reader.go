package actors

import (
	"context"
	"errors"
	"io"

	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Admit starts a unit actor for a compiler, and reads for it until it hangs up.
// The result is closed when the actor has ended.
func (c *Crew) Admit(conn *transport.Conn) <-chan struct{} {
	ctx, cancel := context.WithCancel(context.Background())
	self := c.Tree.Spawn(supervisor.Unit, &unit{crew: c, conn: conn, context: ctx, cancel: cancel})
	go (&reader{crew: c, conn: conn, context: ctx, unit: self}).read()
	return self.Stopped()
}

// A reader waits for a compiler's frames, which a unit actor must not.
type reader struct {
	crew    *Crew
	conn    *transport.Conn
	context context.Context
	unit    messages.Address
}

func (r *reader) read() {
	for again := r.read; r.context.Err() == nil; {
		frames, err := r.conn.Read()
		if err != nil {
			r.unit.Send(messages.Frames{Frames: frames, At: r.crew.now()})
			if !errors.Is(err, io.EOF) {
				r.unit.Send(messages.Unreadable{Err: err})
			}
			break
		}
		more := make(chan messages.Order, 1)
		r.unit.Send(messages.Frames{Frames: frames, At: r.crew.now(), More: more})
		if order := r.await(more); order.Job != nil {
			r.crew.workers[order.Worker].take(order, again)
		}
	}
	r.conn.Discard()
	r.unit.Send(messages.HungUp{})
}

// await waits for leave to read on. If the unit ends first it fills the slot
// itself, so that no order is left there with nobody to carry it out.
func (r *reader) await(more chan messages.Order) messages.Order {
	order, ended := await(r.context, more)
	if ended != nil && !offer(more, messages.Order{}) {
		return <-more
	}
	return order
}
