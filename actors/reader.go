package actors

import (
	"errors"
	"io"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// startReader starts the goroutine that waits for the compiler's frames. It ends
// when the compiler hangs up.
//
// While the compiler waits for a short job it sends nothing, so the reader does
// that job itself. docs/performance.md has what this saves.
func (u *unit) startReader(self *supervisor.Child) {
	u.reader = self.Go(func(g *supervisor.Goroutine) error {
		for u.context.Err() == nil {
			frames, err := u.conn.Read()
			read := messages.Frames{Frames: frames, At: u.Workers.Policy.Now()}
			if err != nil {
				self.Send(read) // with no Next, since this goroutine will do no more jobs
				if !errors.Is(err, io.EOF) {
					self.Send(messages.Unreadable{Err: err})
				}
				break
			}
			done := u.Workers.Processors.Work()
			next := make(chan messages.Order, 1)
			read.Next = next
			self.Send(read)
			order, ended := deadline.Await(u.context, next)
			// The unit has ended, but the handlers may still hold this reader's offer. Fill next,
			// so that they use the pool instead. If it is full already, do the order in it.
			if ended != nil && !offer(next, messages.Order{}) {
				order = <-next
			}
			if order.Job != nil {
				u.Handlers.carryOut(order, g)
			}
			done()
		}
		u.conn.Discard()
		return nil
	})
}
