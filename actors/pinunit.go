package actors

import (
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/model"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A pinUnit is the goroutine that stands between one compiler and its PIN
// servers. It spends its time waiting for either, so it takes no worker from
// the pool. The compiler waits while it works, and so sends one frame at a time.
type pinUnit struct {
	crew   *Crew
	shared *work.Unit
	conn   *transport.Conn
	actor  messages.Address // the unit's
	inbox  chan pinFrame
	books  pinBooks

	talks   []*pinTalk
	hooks   []pinHook // as the compiler numbers them
	events  int
	tables  [][]byte
	printed []byte // for the next frame
	afresh  bool   // the next query is the first of another attempt
}

type pinFrame struct {
	frame  *link.ToEngine
	tables [][]byte // all that the unit has sent
}

type pinHook struct {
	talk  *pinTalk
	index int
}

// startPin starts the servers of a unit, which gets its plan once they are up.
func (u *unit) startPin(self messages.Address) error {
	if u.shared.Hello.Pin == nil {
		return errors.New("gimbal: this compiler's flags are not those of a run with a PIN server")
	}
	u.pin = &pinUnit{crew: u.crew, shared: u.shared, conn: u.conn, actor: self, inbox: make(chan pinFrame, 1)}
	u.pin.books.open(u.crew, u.shared.Hello)
	u.crew.pinWork.Go(u.pin.run)
	return nil
}

func (u *unit) notePin(frame *link.ToEngine) error {
	if tables := frame.GetPinAnswer().GetSnapshot().GetTables(); len(tables) > 0 {
		u.tables = append(u.tables, tables)
	}
	if u.pin == nil || !offer(u.pin.inbox, pinFrame{frame, u.tables}) {
		return errors.New("a frame is out of turn")
	}
	return nil
}

func (p *pinUnit) run() {
	defer p.each((*pinTalk).end)
	err := p.send(&link.ToShim{Message: &link.ToShim_Plan{Plan: p.plan()}})
	for err == nil {
		var frame *link.ToEngine
		if frame, err = p.receive(); err == nil {
			err = p.fire(frame.GetPinEvent())
		}
	}
	if p.shared.Context.Err() == nil {
		p.actor.Send(messages.Unreadable{Err: err})
	}
}

func (p *pinUnit) each(do func(*pinTalk)) {
	var all sync.WaitGroup
	for _, talk := range p.talks {
		all.Go(func() { do(talk) })
	}
	all.Wait()
}

func (p *pinUnit) plan() *link.Plan {
	for _, pass := range p.crew.Pins {
		talk := &pinTalk{
			unit: p, pass: pass, server: &pinServer{crew: p.crew, pass: pass, hello: p.shared.Hello, unit: p.shared.Context},
			deadline: &deadline{watchdog: p.crew.watchdog, limit: p.crew.Settings.Timeout},
		}
		talk.actor, talk.client = p.crew.Tree.Spawn(supervisor.Server, talk.server), model.Client{Compiler: talk, Dialect: pass.Dialect}
		p.talks = append(p.talks, talk)
	}
	p.each(func(talk *pinTalk) { _ = talk.start(nil) })
	plan := p.crew.Plan.Message()
	for _, talk := range p.talks {
		p.books.enrol(talk.pass, talk.hooks, talk.broken)
		for i, hook := range talk.hooks {
			placed := proto.CloneOf(hook.PinHook)
			placed.Follows = uint32(talk.pass.Follows)
			plan.PinHooks, p.hooks = append(plan.PinHooks, placed), append(p.hooks, pinHook{talk, i})
		}
	}
	return plan
}

func (p *pinUnit) fire(event *link.PinEvent) error {
	if event == nil || int(event.Hook) >= len(p.hooks) {
		return errors.New("a frame is out of turn")
	}
	p.events++
	hook := p.hooks[event.Hook]
	firing := &pinFiring{pinTalk: hook.talk, event: event, hook: hook.index}
	resume := &link.PinResume{}
	if p.books.admit(firing) {
		firing.run()
		resume.Patches = p.books.enter(firing)
	}
	if resume.ShutDown = firing.shutDown; resume.ShutDown {
		p.each((*pinTalk).end)
		p.talks = nil
	}
	resume.Printed, p.printed, p.afresh = p.printed, nil, false
	return p.send(&link.ToShim{Message: &link.ToShim_PinResume{PinResume: resume}})
}

func (p *pinUnit) send(message *link.ToShim) error {
	defer p.conn.Flush()
	return p.conn.Queue(message)
}

func (p *pinUnit) receive() (*link.ToEngine, error) {
	got, err := await(p.shared.Context, p.inbox)
	p.tables = got.tables
	return got.frame, err
}

func (p *pinUnit) print(text []byte) { p.printed = append(p.printed, text...) }

// Ask implements model.Compiler. The wait is not charged to the pass.
func (t *pinTalk) Ask(query *link.PinQuery) (*link.PinAnswer, error) {
	defer t.deadline.exempt()()
	p := t.unit
	t.relay()
	query.Printed, query.Afresh, p.printed, p.afresh = p.printed, p.afresh, nil, false
	if err := p.send(&link.ToShim{Message: &link.ToShim_PinQuery{PinQuery: query}}); err != nil {
		return nil, err
	}
	frame, err := p.receive()
	if err == nil && frame.GetPinAnswer() == nil {
		err = errors.New("a frame is out of turn")
	}
	return frame.GetPinAnswer(), err
}

// Print implements model.Compiler.
func (t *pinTalk) Print(text string) {
	t.relay()
	t.unit.print([]byte(text))
}
