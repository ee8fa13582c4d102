package session

// A PIN server keeps state from one hook to the next, so a request cannot just be
// sent again. A new process is first taken through all the hooks that have
// completed, with the results that they got, and must make the same calls.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// maxHistory bounds what is kept of a unit's conversation with a server.
const maxHistory = 64 << 20

// A conversation is what one unit says to one server, through all of the server's processes.
type conversation struct {
	*Session
	pass    *Pass
	actor   runner.ServerActor
	client  model.Client
	server  *pin.Server   // nil while there is no process
	broken  error         // why there can be no more
	warned  bool          // of a slow reply
	control *conversation // with a second process, for --twice

	history      []turn // of the completed hooks
	historyBytes int

	// A new process prints again what the old one did. These offsets in the
	// output keep the user from seeing that twice.
	outputRead     int // from the present process
	outputShown    int // to the user
	outputRecorded int // when the last hook of the history completed
}

// A turn is what the engine sent, and the server's next message.
type turn struct {
	hook         int // with no call, the turn fires this hook
	function     uint64
	call, result pin.Message
	duplicate    bool // an injected fault sends the result twice
	received     pin.Message
}

// connect gets a new process.
func (c *conversation) connect(startFault *fault.Hit) error {
	server, err := c.actor.Connect(c.unit.Context, startFault)
	c.server, _ = server.(*pin.Server)
	c.broken, c.outputRead = err, 0
	return err
}

// restart gets a new process, unless the history is too long to take one through it.
func (c *conversation) restart(startFault *fault.Hit) error {
	if c.historyBytes > maxHistory {
		c.broken = fmt.Errorf("its server has lost its state, and more than %d MiB of messages are not kept to repeat", maxHistory>>20)
		return c.broken
	}
	return c.connect(startFault)
}

// repeatHistory gives a new process the state of the old one.
func (c *conversation) repeatHistory() error {
	for _, past := range c.history {
		received, err := c.send(&past)
		if err != nil {
			return err
		}
		if received != past.received {
			c.broken = fmt.Errorf("its server has lost its state: restarted and told the same, it sent %.80q where it had sent %.80q", received, past.received)
			return c.broken
		}
		c.deadline.Renew()
	}
	return nil
}

// record adds a completed hook to the history.
func (c *conversation) record(turns []turn) {
	const overhead = 128
	for _, each := range turns {
		c.historyBytes += len(each.result.Value) + len(each.received.Value) + overhead
	}
	if c.history, c.outputRecorded = append(c.history, turns...), c.outputRead; c.historyBytes > maxHistory {
		c.history = nil
	}
}

// send plays the engine's side of a turn, and returns the server's next message.
func (c *conversation) send(now *turn) (pin.Message, error) {
	messages := []pin.Message{now.result, now.call.Done()}
	if now.call.Attribute == "" {
		messages = []pin.Message{c.server.Hooks[now.hook].Fire(now.function)}
	} else if now.duplicate {
		messages = append([]pin.Message{now.result}, messages...)
	}
	began := time.Now()
	received, err := c.server.Exchange(messages...)
	if err != nil {
		return received, lostError{err, now}
	}
	if settings := c.pass.Config; time.Since(began) > settings.Timeout && settings.LogLevel >= pinconfig.Warnings && !c.warned {
		c.warned = true
		c.printed = fmt.Appendf(c.printed, "gimbal: warning: %s: %s took longer to reply than the timeout of %v in %s\n",
			c.unit.Hello.Source, c.pass.Step.Info.Name, settings.Timeout, pinconfig.FileName)
	}
	return received, nil
}

// A lostError says that the server did not answer in a turn.
type lostError struct {
	error
	turn *turn
}

// explain says why an attempt, whose context is ctx, has failed. If the server did
// not answer, it ends the process to see what became of it.
func (c *conversation) explain(ctx context.Context, err error) error {
	lost, isLost := errors.AsType[lostError](err)
	if !isLost {
		return err
	}
	cause, server := context.Cause(ctx), c.server
	if c.kill(); cause == nil {
		reason := ""
		// How gRPC words a broken connection depends on timing, and the exit status says more.
		if call := status.Convert(lost.error); call.Code() != codes.Unavailable && call.Code() != codes.Canceled {
			reason = " (" + call.Message() + ")"
		}
		cause = fmt.Errorf("its server crashed or hung up%s: %s%s", reason, server.Process().Status(), pin.Excerpt(c.unshown(server.Printed())))
	}
	if lost.turn.call.Attribute == "" {
		return cause
	}
	return fmt.Errorf("after %s was answered with %.40s, %w", lost.turn.call.Attribute, lost.turn.result.Value, cause)
}

// kill ends the present process, if there is one, and waits until all its output can be read.
func (c *conversation) kill() {
	if c.server != nil {
		c.server.Process().Kill()
		<-c.server.Process().Exited()
		c.server = nil
	}
}

// unshown leaves out of a process's output what an earlier one has printed.
func (c *conversation) unshown(text []byte) []byte {
	skip := min(max(c.outputShown-c.outputRead, 0), len(text))
	c.outputRead += len(text)
	return text[skip:]
}

// relay passes on what the server has printed.
func (c *conversation) relay() {
	if c.server != nil {
		c.printed = append(c.printed, c.unshown(c.server.Printed())...)
		c.outputShown = max(c.outputShown, c.outputRead)
	}
}

// Ask implements model.Compiler. The wait does not count towards the timeout.
func (c *conversation) Ask(query *link.PinQuery) (answer *link.PinAnswer, err error) {
	defer c.deadline.Pause()()
	c.relay()
	query.Printed, query.Afresh, c.printed, c.retrying = c.printed, c.retrying, nil, false
	answer, c.tables, err = c.caller.Query(c.unit.Context, query)
	if function := answer.GetFunction(); function != nil && c.pass.Step.Filter != nil {
		if c.files == nil {
			c.files = map[uint32]string{}
		}
		c.files[function.Number] = string(answer.File)
	}
	return answer, err
}

// Print implements model.Compiler.
func (c *conversation) Print(text string) {
	c.relay()
	c.printed = append(c.printed, text...)
}
