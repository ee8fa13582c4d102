package player

import (
	"errors"
	"fmt"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A Player plays one unit. It need not read while it writes, since the engine
// reads on whenever it waits for the compiler.
type Player struct {
	// Silence is the longest wait for a frame. No request on the unit has taken longer.
	Silence time.Duration

	conn    *Conn
	unit    *capture.Unit
	answers map[query][]byte
	sent    int // of the unit's frames

	asked    map[query]bool
	outcomes []*link.Outcome
	verdict  *link.Verdict
}

type query struct {
	seq  uint32
	text string
}

func keyOf(q *link.Query) query { return query{q.GetSeq(), string(q.GetQuery())} }

// Start says hello, and waits for the plan. The engine adds round to its seed. The player may change the unit.
func Start(conn *Conn, unit *capture.Unit, round uint64) (*Player, error) {
	p := &Player{conn: conn, unit: unit, answers: map[query][]byte{}, asked: map[query]bool{}}
	for _, exchange := range unit.Exchanges {
		p.answers[keyOf(exchange.Query)] = exchange.Answers
	}
	unit.Hello.Replay.Round = round
	_, err := conn.Exchange(&link.ToEngine{Message: &link.ToEngine_Hello{Hello: unit.Hello}})
	return p, err
}

// Finish plays what is left of the unit, and compares all replies. The error is
// a *Difference if the engine has served the unit, but in another way.
func (p *Player) Finish() error {
	for p.sent < len(p.unit.Frames) {
		if err := p.send(); err != nil {
			return err
		}
	}
	if err := p.await(func() bool { return p.verdict != nil }); err != nil {
		return err
	}
	return p.compare()
}

// Next plays up to the next snapshot that a pass wants, and returns it for Trip. After the last it returns nil.
func (p *Player) Next() (*link.Snapshot, error) {
	for p.sent < len(p.unit.Frames) {
		if snapshot := p.unit.Frames[p.sent].Message.GetSnapshot(); len(snapshot.GetBody()) > 0 {
			return snapshot, nil
		}
		if err := p.send(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// Trip sends the snapshot that Next has returned, and waits until the passes are done with it, whether or not the compiler did.
func (p *Player) Trip() error {
	snapshot, before := p.unit.Frames[p.sent].Message.GetSnapshot(), len(p.outcomes)
	waited := snapshot.Waits
	snapshot.Waits, snapshot.Timed = true, true
	if err := p.send(); err != nil {
		return err
	}
	err := p.await(func() bool { return len(p.outcomes) > before })
	if !waited {
		p.outcomes = p.outcomes[:before]
	}
	return err
}

// send sends the next frame, once the player has as many outcomes as the compiler had.
func (p *Player) send() error {
	frame := p.unit.Frames[p.sent]
	if err := p.await(func() bool { return len(p.outcomes) >= int(frame.Outcomes) }); err != nil {
		return err
	}
	p.sent++
	return p.conn.Send(frame.Message)
}

// await takes the engine's frames until done reports true.
func (p *Player) await(done func() bool) error {
	for !done() {
		if p.verdict != nil {
			return errors.New("the verdict has come before the last outcome")
		}
		began := time.Now()
		frame, err := p.conn.Receive()
		if err != nil {
			return err
		}
		p.Silence = max(p.Silence, time.Since(began))
		switch message := frame.Message.(type) {
		case *link.ToShim_Outcome:
			p.outcomes = append(p.outcomes, message.Outcome)
		case *link.ToShim_Verdict:
			p.verdict = message.Verdict
		case *link.ToShim_Query:
			err = p.answer(keyOf(message.Query))
		default:
			err = fmt.Errorf("the engine has sent %T out of turn", message)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Player) answer(q query) error {
	answers, known := p.answers[q]
	if !known {
		return p.differs(q.seq, "a pass asks GCC a question that it did not ask in the capture")
	}
	p.asked[q] = true
	return p.conn.Send(&link.ToEngine{Message: &link.ToEngine_Answers{Answers: answers}})
}
