package actors

// A unit's PIN servers.

import (
	"context"
	"errors"
	"os"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// A pinSession is the unit's goroutine that runs PIN hooks. It spends its time
// waiting for the compiler or a server, so it takes no worker from the pool.
type pinSession struct {
	Units
	owner   *supervisor.Child
	unit    *work.Unit
	inbox   chan pinFrame // the compiler waits while a hook runs, so it sends one at a time
	handled any           // the last message from the goroutine; only the actor touches this
}

type pinFrame struct {
	*link.ToEngine
	tables [][]byte // all that the unit has sent
}

func (u *unit) startPin(self *supervisor.Child) error {
	if u.work.Hello.Pin == nil {
		return errors.New("gimbal: this compiler's flags are not those of a run with a PIN server")
	}
	u.pin = &pinSession{Units: u.Units, owner: self, unit: u.work, inbox: make(chan pinFrame, 1)}
	self.Go(u.pin.run)
	return nil
}

// toPin passes an event or an answer from the compiler to the goroutine.
func (u *unit) toPin(frame *link.ToEngine) error {
	if event := frame.GetPinEvent(); event != nil {
		if admitted, err := u.ledger.AdmitHook(event); err != nil {
			return err
		} else if !admitted {
			return u.conn.Queue(&link.ToShim{Message: &link.ToShim_PinResume{PinResume: &link.PinResume{}}})
		}
	}
	u.noteTables(frame.GetPinAnswer().GetSnapshot().GetTables())
	if u.pin == nil || !offer(u.pin.inbox, pinFrame{frame, u.tables}) {
		return errOutOfTurn
	}
	return nil
}

// fromPin counts what the goroutine says, and passes it to the compiler.
func (u *unit) fromPin(message any) error {
	if u.over || u.pin.handled == message {
		return nil
	}
	frame := &link.ToShim{}
	switch message := message.(type) {
	case *messages.PinStarted:
		for _, server := range message.Servers {
			u.ledger.Register(server)
			u.planned.PinHooks = append(u.planned.PinHooks, server.Hooks...)
		}
		frame.Message = &link.ToShim_Plan{Plan: u.planned}
	case *messages.PinQuery:
		frame.Message = &link.ToShim_PinQuery{PinQuery: message.Query}
	case *messages.PinDone:
		result := message.Result
		frame.Message = &link.ToShim_PinResume{PinResume: &link.PinResume{Patches: u.ledger.EnterHook(result), ShutDown: result.ShutDown, Printed: result.Printed}}
	}
	err := u.conn.Queue(frame)
	u.pin.handled = message
	return err
}

// run lasts until the unit's work ends and its servers have exited.
func (p *pinSession) run(*supervisor.Goroutine) error {
	hooks := session.New(p.unit, p, p.Workers)
	var servers []*Server
	defer func() { p.stopServers(servers, hooks) }()
	running := map[*session.Pass][]runner.ServerActor{}
	for _, pass := range p.Pins { // all start at once
		if !p.unit.TakesWhole(pass.Step.Filter) {
			continue
		}
		for len(running[pass]) == 0 || len(running[pass]) == 1 && p.Servers.Settings.Twice {
			server, err := p.Servers.startPinServer(pass, p.unit.Hello)
			if err != nil {
				return err
			}
			servers, running[pass] = append(servers, server), append(running[pass], server)
		}
	}
	started := &messages.PinStarted{}
	for _, pass := range p.Pins {
		registration := work.Registration{Step: pass.Step, Excluded: true}
		if running[pass] != nil {
			registration = hooks.Add(pass, running[pass])
		}
		started.Servers = append(started.Servers, registration)
	}
	p.owner.Send(started)
	for {
		frame, err := deadline.Await(p.unit.Context, p.inbox)
		if err != nil {
			return nil
		}
		if frame.GetPinEvent() == nil {
			return errOutOfTurn
		}
		result := hooks.Fire(frame.GetPinEvent())
		if result.ShutDown { // the compiler exits at once, and its servers must be gone by then
			p.stopServers(servers, hooks)
		}
		p.owner.Send(&messages.PinDone{Result: result})
	}
}

// stopServers waits for the servers to exit, and shows what they printed after their last hook.
func (p *pinSession) stopServers(servers []*Server, hooks *session.Session) {
	for _, server := range servers {
		server.Stop()
	}
	for _, server := range servers {
		<-server.Stopped()
	}
	if printed := hooks.LastOutput(); len(printed) > 0 && !p.Ledgers.Resident {
		_, _ = os.Stderr.Write(printed)
	} else if len(printed) > 0 {
		p.Log.Info("PIN server's last output", "source", p.unit.Hello.Source, "text", printed)
	}
}

// Query implements session.Caller.
func (p *pinSession) Query(ctx context.Context, query *link.PinQuery) (*link.PinAnswer, [][]byte, error) {
	p.owner.Send(&messages.PinQuery{Query: query})
	frame, err := deadline.Await(ctx, p.inbox)
	if err == nil && frame.GetPinAnswer() == nil {
		err = errOutOfTurn
	}
	return frame.GetPinAnswer(), frame.tables, err
}

// Inject implements session.Caller.
func (p *pinSession) Inject(hit *fault.Hit, server runner.ServerActor) {
	p.Handlers.inject(hit, p.owner, server)
}
