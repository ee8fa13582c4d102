package session

// --twice: a second process is told all that the first was, and must say the same.

import (
	"context"
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/transport"
)

// agrees takes the control, if there is one, through the turns of a completed hook.
func (c *conversation) agrees(turns []turn) error {
	control := c.control
	if control == nil {
		return nil
	}
	if control.server == nil {
		control.historyBytes = c.historyBytes
		if err := control.restart(nil); err != nil {
			return transport.Permanent(err)
		}
		turns = append(c.history[:len(c.history):len(c.history)], turns...)
	}
	err := control.follow(turns)
	if err != nil {
		control.kill() // its state has a hook that the history will not
	}
	return err
}

func (c *conversation) follow(turns []turn) error {
	ctx, stop := c.deadline.Start(c.unit.Context)
	defer stop()
	defer context.AfterFunc(ctx, c.server.Process().Kill)()
	for _, first := range turns {
		first.duplicate = false
		received, err := c.send(&first)
		if err != nil {
			return fmt.Errorf("in its second run, %w", c.explain(ctx, err))
		}
		if received != first.received {
			return attempt.Disagreement(fmt.Sprintf("its server sent %.160q in one, and %.160q in the other", first.received, received))
		}
		c.deadline.Renew()
	}
	c.server.Printed() // the user sees the first process's output alone
	return nil
}
