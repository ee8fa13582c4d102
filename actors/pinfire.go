package actors

// One firing of a PIN hook: its attempts, its faults, and the check of its edits.

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"syscall"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

type pinFiring struct {
	*pinTalk
	call  // for its attempts and faults
	event *link.PinEvent
	hook  int // among the server's

	seen     []uint32 // functions
	edits    []model.Edit
	shutDown bool
}

// run sets f.err if it gives up.
func (f *pinFiring) run() {
	crew := f.unit.crew
	defer crew.Hops.Since(report.HopPass, crew.now())
	for ; ; f.attempt++ {
		f.roll()
		if f.err = f.try(); f.err == nil {
			for _, hit := range f.suffered {
				hit.Recovered()
			}
			return
		}
		f.relay()
		f.kill()
		crew.logger.Warn("attempt failed", "source", f.unit.shared.Hello.Source, "function", f.event.Name,
			"pass", f.pass.name(), "attempt", f.attempt+1, "cause", f.err)
		if f.attempt >= crew.Settings.Retries || errors.As(f.err, new(hopeless)) || f.unit.shared.Context.Err() != nil {
			f.edits, f.shown = nil, f.taped
			return
		}
		f.unit.afresh = true
	}
}

func (f *pinFiring) try() error {
	obstacle := obstacleFor(&f.call)
	if obstacle != nil {
		f.suffer()
	}
	if err := f.revive(obstacle); err != nil {
		return err
	}
	defer f.guard()()
	client := f.client // whose ids count only if this attempt does
	firing := client.Begin(f.event)
	turns, err := f.converse(firing)
	if f.seen = firing.Seen(); err != nil {
		return err
	}
	f.deadline.stop()
	f.relay()
	if f.shutDown = firing.ShutDown; f.shutDown {
		return nil
	}
	if f.edits, err = firing.Edits(); err != nil {
		return hopeless{err}
	}
	if err := f.verify(); err != nil {
		return err
	}
	f.client = client
	f.record(turns)
	return nil
}

func (f *pinFiring) converse(firing *model.Firing) (turns []turn, err error) {
	now, size := turn{hook: f.hook, function: f.event.Function}, 0
	for {
		if now.heard, err = f.say(&now); err == nil && now.heard.Completes() {
			now.heard, err = f.strike(now.heard)
		}
		if err != nil {
			return nil, err
		}
		if size += len(now.result.Value) + len(now.heard.Value); size <= 2*maxTape {
			turns = append(turns, now)
		}
		if now.heard.Completes() {
			return turns, nil
		}
		now = turn{call: now.heard, resultIsTwice: f.takeFault(fault.Duplicate) != nil}
		fetched := firing.Fetched()
		if now.result, err = firing.Answer(now.call); errors.Is(err, model.ErrUnknownCall) {
			return nil, err
		} else if err != nil {
			return nil, hopeless{err}
		}
		if firing.ShutDown {
			return nil, nil
		}
		// A hook for the whole unit gets the time of a request for each function.
		if firing.Fetched() > fetched {
			f.deadline.renew()
		}
	}
}

// verify holds the edits to the rules that every patch must meet.
func (f *pinFiring) verify() error {
	for _, edit := range f.edits {
		if f.takeFault(fault.BadPatch) != nil {
			edit.Patch, _ = (&wire.Patch{Blocks: []*wire.Block{{Id: 1, Edges: []*wire.Edge{{To: math.MaxInt32}}}}}).MarshalVT()
		}
		tables, err := f.unit.shared.IR(&work.Task{Tables: f.unit.tables})
		if err == nil {
			err = host.Verify(tables, edit.Snapshot, edit.Patch)
		}
		if err != nil {
			return fmt.Errorf("its edits leave '%s' invalid: %w", edit.Name, err)
		}
	}
	return nil
}

func (f *pinFiring) roll() {
	hello, faults := f.unit.shared.Hello, f.unit.crew.Faults
	if f.fault = nil; !faults.Active() {
		return
	}
	attempt := fault.Attempt{Function: fmt.Sprint(f.event.Name, " ", f.unit.events), Step: f.pass.Step.Index, Number: f.attempt}
	if hello.Role != link.Hello_LTO_LINK {
		attempt.Unit = filepath.Base(string(hello.Source))
	}
	f.fault = faults.Roll(attempt)
}

// takeFault counts and returns the attempt's fault, if it is of that kind.
func (f *pinFiring) takeFault(kind fault.Kind) *fault.Hit {
	hit := f.fault
	if hit == nil || hit.Kind != kind {
		return nil
	}
	f.suffer()
	return hit
}

// strike inflicts a fault at the worst moment: all edits have been made, and
// only the word that the hook is complete is still to come.
func (f *pinFiring) strike(completion pin.Message) (pin.Message, error) {
	hit, process := f.fault, f.started.Process
	if hit == nil || hit.Kind == fault.Duplicate || hit.Kind == fault.BadPatch {
		return completion, nil
	}
	if hit.Kind == fault.Panic {
		hit.Injected()
		crew := f.unit.crew
		map[string]messages.Address{
			"ports": crew.ports, "server": f.actor, "watchdog": crew.watchdog, "handlers": crew.handlers, "log": crew.log, "unit": f.unit.actor,
		}[hit.Actor].Send(messages.Panic{Restarted: hit.Recovered})
		return completion, nil
	}
	f.suffer()
	switch hit.Kind {
	case fault.Crash:
		process.Signal(syscall.SIGKILL)
	case fault.Hang:
		process.Signal(syscall.SIGSTOP)
	case fault.Disconnect:
		process.Close()
	case fault.Garbage:
		return pin.Message{Attribute: "\xff\xff"}, nil
	case fault.Delay:
		if pause(f.started.Life, hit.Delay) == nil {
			return completion, nil
		}
	}
	return f.hear()
}
