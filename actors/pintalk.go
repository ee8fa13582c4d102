package actors

// A PIN server keeps state from one hook to the next, so a request cannot just be
// sent again. A new process is first taken through all the hooks that have
// completed, with the results that they got, and must make the same calls.

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/status"

	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// maxTape bounds what is kept of a unit's conversation with a server.
const maxTape = 64 << 20

// A pinTalk is one unit's conversation with one server, through all its processes.
type pinTalk struct {
	unit     *pinUnit
	pass     *PinPass
	server   *pinServer
	actor    *supervisor.Child
	client   model.Client
	deadline *deadline

	hooks   []pin.Hook          // as first registered
	started messages.PinStarted // Process is nil while there is none
	broken  error               // why no more can be had
	warned  bool

	tape      []turn
	tapeBytes int
	// Bytes of output: of this process, that the user has seen, and that the tape accounts for.
	printed, shown, taped int
}

// A turn is what we said, and what the server said to that.
type turn struct {
	hook          int // with no call, the turn fires it
	function      uint64
	call, result  pin.Message
	heard         pin.Message
	resultIsTwice bool
}

// start gets a new process.
func (t *pinTalk) start(obstacle *fault.Hit) error {
	reply := make(chan messages.PinStarted, 1)
	t.actor.Send(messages.PinStart{Obstacle: obstacle, Reply: reply})
	select {
	case t.started = <-reply:
	case <-t.actor.Stopped():
		t.started.Err = errors.New("the engine is stopping")
	}
	t.printed = 0
	switch {
	case t.started.Err != nil:
		t.broken = t.started.Err
	case t.hooks == nil:
		t.hooks = t.started.Hooks
	case !pin.SameHooks(t.hooks, t.started.Hooks):
		t.broken = errors.New("its server registered other hooks after a restart")
		t.kill()
	}
	return t.broken
}

// revive makes sure of a process that has been through all the completed hooks.
func (t *pinTalk) revive(obstacle *fault.Hit) error {
	if obstacle != nil {
		t.kill()
	}
	if t.started.Process != nil {
		return nil
	}
	if t.broken == nil && t.tapeBytes > maxTape {
		t.broken = fmt.Errorf("its server has lost its state, and more than %d MiB of messages are not kept to repeat", maxTape>>20)
	}
	if t.broken != nil || t.start(obstacle) != nil {
		return hopeless{t.broken}
	}
	defer t.guard()()
	for _, past := range t.tape {
		heard, err := t.say(&past)
		if err != nil {
			return err
		}
		if heard != past.heard {
			t.broken = fmt.Errorf("its server has lost its state: restarted and told the same, it sent %.80q where it had sent %.80q", heard, past.heard)
			return hopeless{t.broken}
		}
		t.deadline.renew()
	}
	return nil
}

// guard has the process killed at the deadline, or if the compiler goes away.
func (t *pinTalk) guard() (release func()) {
	abandon := t.started.Abandon
	t.deadline.start(abandon)
	keep := context.AfterFunc(t.unit.shared.Context, func() { abandon(context.Canceled) })
	return func() {
		t.deadline.stop()
		keep()
	}
}

func (t *pinTalk) say(now *turn) (heard pin.Message, err error) {
	said := []pin.Message{now.result, now.call.Done()}
	if now.call.Attribute == "" {
		said = []pin.Message{t.started.Hooks[now.hook].Fire(now.function)}
	} else if now.resultIsTwice {
		said = append([]pin.Message{now.result}, said...)
	}
	began := time.Now()
	if heard, err = t.hear(said...); err == nil {
		t.warnIfSlow(time.Since(began))
	} else if now.call.Attribute != "" {
		err = fmt.Errorf("after %s was answered with %.40s, %w", now.call.Attribute, now.result.Value, err)
	}
	return heard, err
}

// hear explains an error by what became of the process, which it ends.
func (t *pinTalk) hear(said ...pin.Message) (pin.Message, error) {
	process := t.started.Process
	heard, err := process.Exchange(said...)
	if err == nil {
		return heard, nil
	}
	t.kill()
	if late, ok := context.Cause(t.started.Life).(timeout); ok {
		return heard, late
	}
	return heard, fmt.Errorf("its server crashed or hung up (%s): %s", status.Convert(err).Message(), obituary(process, t.unshown(process.Printed())))
}

func (t *pinTalk) warnIfSlow(took time.Duration) {
	if settings := t.pass.Config; took > settings.Timeout && settings.LogLevel >= pinconfig.Warnings && !t.warned {
		t.warned = true
		t.unit.print(fmt.Appendf(nil, "gimbal: warning: %s: %s took longer to reply than the timeout of %v in %s\n",
			t.unit.shared.Hello.Source, t.pass.name(), settings.Timeout, pinconfig.FileName))
	}
}

// record adds a completed hook to the tape.
func (t *pinTalk) record(turns []turn) {
	const overhead = 128
	for _, each := range turns {
		t.tapeBytes += len(each.result.Value) + len(each.heard.Value) + overhead
	}
	if t.tape, t.taped = append(t.tape, turns...), t.printed; t.tapeBytes > maxTape {
		t.tape = nil
	}
}

// unshown leaves out of a process's output what an earlier one has printed.
func (t *pinTalk) unshown(text []byte) []byte {
	skip := min(max(t.shown-t.printed, 0), len(text))
	t.printed += len(text)
	return text[skip:]
}

// relay passes on what the server has printed.
func (t *pinTalk) relay() {
	if process := t.started.Process; process != nil {
		t.unit.print(t.unshown(process.Printed()))
		t.shown = max(t.shown, t.printed)
	}
}

func (t *pinTalk) kill() {
	if process := t.started.Process; process != nil {
		t.started.Abandon(context.Canceled)
		t.started.Process = nil
		process.Close()
		<-process.Exited()
	}
}

// end comes once the compiler has been let go.
func (t *pinTalk) end() {
	if t.started.Process != nil {
		t.server.dismiss(t.started)
	}
	t.actor.Send(messages.PinRetire{})
}
