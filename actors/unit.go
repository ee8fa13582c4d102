package actors

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Decoded, tables take several times their size. When the workers fall behind, a
// unit with this much is finished first, so that few hold theirs at once.
const heavyTables = 64 << 10

// unit holds one compiler's conversation. It notes each message in its journal
// and then does whatever the journal calls for, so neither a restart nor a
// message delivered twice upsets it.
type unit struct {
	crew    *Crew
	conn    *transport.Conn
	context context.Context
	cancel  context.CancelFunc

	shared     *work.Unit // nil until Hello
	tables     [][]byte
	tableBytes int
	journal    journal
	ledger     ledger
	pin        *pinUnit // nil without a PIN server
	finish     *link.Finish
	sated      bool // no more snapshots will come
	over       bool // the verdict or an abort has gone out

	more     chan<- messages.Order // of the last Frames
	frames   int                   // how many of those have been noted
	held     bool                  // the reader waits on more
	asked    []messages.Ask        // unanswered, oldest first
	runtimes map[string]bool       // already sent
}

func (u *unit) Handle(self *supervisor.Child, ctx actor.Context, message any) {
	var err error
	switch message := message.(type) {
	case messages.Frames:
		err = u.noteFrames(self, message)
	case messages.Unreadable:
		err = message.Err
	case messages.Ask:
		err = u.ask(message)
	case messages.Done:
		job := message.Job
		if arrived, ok := u.journal.takeBack(job); ok && u.crew.Hops != nil {
			u.crew.Hops.Record(report.HopQueue, job.Began.Sub(arrived))
			defer u.crew.Hops.Since(report.HopReply, job.Began.Add(job.Took))
		}
	case messages.HungUp:
		u.end()
		ctx.Poison(ctx.Self())
	case *actor.Stopped:
		if u.conn.HungUp() { // as after an error in the source, which the reader has yet to see
			u.end()
		}
		u.abort(errors.New("the engine stopped before this unit was done"))
		u.conn.Close()
		return
	default:
		return
	}
	if err == nil && !u.over {
		err = u.advance(self)
	}
	if err != nil {
		u.abort(err)
	}
	u.conn.Flush()
}

func (u *unit) noteFrames(self messages.Address, message messages.Frames) error {
	if u.more != message.More {
		u.more, u.frames, u.held = message.More, 0, true
	}
	for ; u.frames < len(message.Frames) && !u.over; u.frames++ {
		if err := u.noteFrame(self, message.Frames[u.frames], message.At); err != nil {
			return err
		}
	}
	return nil
}

func (u *unit) noteFrame(self messages.Address, frame *link.ToEngine, at time.Time) error {
	if hello := frame.GetHello(); hello != nil && u.shared == nil {
		u.shared = &work.Unit{Context: u.context, Hello: hello}
		u.ledger = newLedger(u.crew, u.shared)
		u.crew.Tally.Hooked()
		u.crew.Facts.Expect()
		if err := u.crew.Residence.check(hello); err != nil {
			return err
		}
		if len(u.crew.Pins) > 0 {
			return u.startPin(self)
		}
		return u.conn.Queue(&link.ToShim{Message: &link.ToShim_Plan{Plan: u.crew.Plan.Message()}})
	}
	if u.shared != nil && u.finish == nil {
		if frame.GetPinEvent() != nil || frame.GetPinAnswer() != nil {
			return u.notePin(frame)
		}
		switch frame := frame.Message.(type) {
		case *link.ToEngine_Snapshot:
			return u.noteSnapshot(frame.Snapshot, at)
		case *link.ToEngine_EarlyDone:
			u.sated = u.pin == nil && u.crew.Plan.OnlyEarly()
			return nil
		case *link.ToEngine_Refused:
			return errors.New("gimbal: this unit cannot go on without that edit")
		case *link.ToEngine_Finish:
			u.finish = frame.Finish
			return nil
		case *link.ToEngine_Answers:
			if len(u.asked) > 0 {
				offer(u.asked[0].Reply, frame.Answers)
				u.asked = u.asked[1:]
				return nil
			}
		}
	}
	return errors.New("a frame is out of turn")
}

func (u *unit) noteSnapshot(snapshot *link.Snapshot, at time.Time) error {
	positions := u.crew.Plan.Positions
	if int(snapshot.Position) >= len(positions) || int(snapshot.FirstStep) > len(positions[snapshot.Position].Steps) {
		return fmt.Errorf("snapshot %d is for a step that is not in the plan", snapshot.Seq)
	}
	if u.sated {
		return fmt.Errorf("snapshot %d comes after the last", snapshot.Seq)
	}
	if len(snapshot.Tables) > 0 {
		u.tables = append(u.tables, snapshot.Tables)
		u.tableBytes += len(snapshot.Tables)
	}
	task := &work.Task{Snapshot: snapshot, Position: positions[snapshot.Position], Tables: u.tables, Next: int(snapshot.FirstStep)}
	if task.Blocks() && !snapshot.Waits {
		return fmt.Errorf("the compiler does not wait for snapshot %d, as its passes require", snapshot.Seq)
	}
	u.ledger.evidence.exclude(task)
	task.PassOver()
	return u.journal.add(task, at)
}

func (u *unit) ask(message messages.Ask) error {
	repeated := len(u.asked) > 0 && u.asked[len(u.asked)-1].Reply == message.Reply
	if u.over || repeated || !u.journal.awaits(message.Seq) {
		return nil
	}
	query, err := message.Query.MarshalVT()
	if err != nil {
		return err
	}
	u.asked = append(u.asked, message)
	return u.conn.Queue(&link.ToShim{Message: &link.ToShim_Query{Query: &link.Query{Seq: message.Seq, Query: query}}})
}

// advance does all that the journal calls for.
func (u *unit) advance(self messages.Address) error {
	u.journal.abandon(u.shared)
	if err := u.journal.release(u.sendOutcome); err != nil {
		return err
	}
	u.journal.settle(u.ledger.enter)
	u.conn.Flush() // the compiler first
	jobs := u.journal.dispatch(u.shared)
	for _, job := range jobs {
		submit := messages.Submit{Job: job, Unit: self, First: u.tableBytes > heavyTables && u.crew.Plan.OnlyEarly()}
		if u.held && len(jobs) == 1 && u.readerCanDo(job) {
			u.held, submit.Reader = false, u.more
		}
		u.crew.handlers.Send(submit)
	}
	// Not reading holds the compiler back. But a pass may be waiting for answers.
	if u.held && (!u.journal.full() || len(u.asked) > 0) {
		u.held = false
		offer(u.more, messages.Order{})
	}
	if u.sated && u.tables != nil && u.journal.empty() {
		u.freeTables()
	}
	if u.finish == nil || !u.journal.empty() {
		return nil
	}
	u.settlePin()
	verdict, err := u.ledger.close(u.finish)
	if err == nil {
		u.crew.Residence.warn(verdict, u.finish, u.crew.Plan.Positions)
		// A later hit replays the compiler's messages, and the run would know nothing of it.
		if len(u.finish.Missed) > 0 && (u.crew.Residence != nil || proc.Under(int(u.shared.Hello.Pid), "ccache")) {
			warnOfMissed(verdict, u.finish, u.crew.Plan.Positions)
		}
		err = u.conn.Queue(&link.ToShim{Message: &link.ToShim_Verdict{Verdict: verdict}})
	}
	if err != nil {
		return err
	}
	u.end()
	// Before the verdict is flushed, so that a build never outruns its report.
	u.crew.Tally.Commit(&u.ledger.unit)
	if !u.ledger.unit.Failed {
		source := u.shared.Hello.Source
		if u.shared.Hello.Role == link.Hello_LTO_LINK {
			source = nil // a temporary name
		}
		u.crew.Facts.Commit(source, u.shared.Hello.Directory, &u.ledger.facts)
	}
	return nil
}

// freeTables frees megabytes, here and in servers, for the long time that GCC
// has yet to spend on a large unit.
func (u *unit) freeTables() {
	u.tables = nil
	u.shared.ForgetIR()
	for _, server := range u.crew.posts {
		server.traffic.closeIdle(u.shared)
	}
}

// readerCanDo reports whether the reader has nothing better to do than the job:
// the compiler waits for it, it looks short, and no answers will need reading.
func (u *unit) readerCanDo(job *work.Job) bool {
	asks := func(step *plan.Step) bool { return step.Info.Asks }
	return (job.Urgent || u.finish != nil) && u.journal.short(job) && !u.journal.full() && !slices.ContainsFunc(u.crew.Plan.Steps, asks)
}

func (u *unit) sendOutcome(task *work.Task) error {
	outcome := &link.Outcome{Seq: task.Snapshot.Seq}
	if task.Patch != nil && !u.shared.Doomed(task) {
		outcome.Patch, outcome.Step = task.Patch, uint32(task.Next-1)
		if task.Runtime != nil && !u.runtimes[string(task.Runtime)] {
			outcome.Runtime = task.Runtime
		}
	}
	if err := u.conn.Queue(&link.ToShim{Message: &link.ToShim_Outcome{Outcome: outcome}}); err != nil {
		return err
	}
	if outcome.Runtime != nil {
		if u.runtimes == nil {
			u.runtimes = map[string]bool{}
		}
		u.runtimes[string(outcome.Runtime)] = true
	}
	return nil
}

func (u *unit) abort(cause error) {
	if u.over {
		return
	}
	u.end()
	u.crew.Tally.Aborted()
	var source []byte
	if u.shared != nil {
		source = u.shared.Hello.Source
	}
	u.crew.logger.Error("unit aborted", "source", source, "cause", cause)
	_ = u.conn.Queue(&link.ToShim{Message: &link.ToShim_Abort{Abort: cause.Error()}})
	u.conn.Flush()
}

// end stops the unit's work, and has its reader wait for the compiler to hang up.
func (u *unit) end() {
	u.over = true
	u.cancel()
}
