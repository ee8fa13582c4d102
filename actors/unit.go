package actors

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/fx"

	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/journal"
	"github.com/gimbal-gcc/gimbal/internal/engine/ledger"
	"github.com/gimbal-gcc/gimbal/internal/engine/runner"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/pin/session"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// Units starts unit actors. Its fields are what each of them needs.
type Units struct {
	fx.In
	Tree     *supervisor.Tree
	Root     Root
	Log      *slog.Logger
	Hops     *report.Hops
	Tracer   *trace.Tracer
	Plan     *plan.Plan
	Ledgers  *ledger.Config
	Handlers Handlers
	Turns    Turns
	Workers  *runner.Config
	Pins     []*session.Pass
	Servers  Servers         // starts the processes of those
	Capture  *capture.Writer // nil without --capture
}

// Admit starts a unit actor for a compiler, and returns a channel that is closed
// when it has ended. Unless digest is empty, the compiler must bring the same.
func (s Units) Admit(conn *transport.Conn, digest string) <-chan struct{} {
	u := &unit{Units: s, conn: conn, digest: digest, runtimes: map[string]bool{}, track: s.Tracer.Unit()}
	u.context, u.cancel = context.WithCancel(context.Background())
	if s.Workers.Policy.Faults.OnSocket(fault.CompilerSocket) {
		conn.AllowImpairments()
	}
	child, err := s.Tree.Spawn(supervisor.Unit, u)
	if err != nil { // the compiler fails, as it does when it cannot connect
		conn.Close()
		u.cancel()
		return u.context.Done()
	}
	return child.Stopped()
}

// A unit is the actor that holds one compiler's conversation. Its handler first
// notes the message, in a way that ignores a second delivery. It then does
// whatever its state calls for, so it can go on after a restart at any fault point.
type unit struct {
	Units
	conn    *transport.Conn
	digest  string
	track   *trace.Track
	outcome trace.Details   // for the end of that
	context context.Context // ends with the unit's work, which is before the compiler hangs up
	cancel  context.CancelFunc

	work       *work.Unit // nil until Hello, as is the ledger
	ledger     *ledger.Ledger
	planned    *link.Plan
	journal    journal.Journal
	tables     [][]byte
	tableBytes int
	latest     uint32             // the highest number of a function so far
	endTurn    context.CancelFunc // nil until it has asked for one
	silence    *time.Timer        // nil until that has come
	pin        *pinSession        // nil without a PIN server
	finish     *link.Finish
	earlyDone  bool // and no pass runs later, so no more snapshots will come
	verdict    *link.Verdict
	over       bool // the verdict or an abort has been queued

	recording *capture.Recording    // nil unless the unit is captured or played
	saver     *supervisor.Goroutine // while it writes that to the capture

	reader      *supervisor.Goroutine
	next        chan<- messages.Order // of the last Frames
	framesNoted int                   // of those
	readerWaits bool                  // on next

	unsent   []messages.Submit // jobs that the journal has made
	asked    []messages.Ask    // unanswered, oldest first
	runtimes map[string]bool   // already sent
	impaired *fault.Hit        // the last that has acted on conn
}

func (u *unit) Handle(self *supervisor.Child, _ actor.Context, message any) {
	var err error
	switch message := message.(type) {
	case *actor.Started:
		if u.reader == nil {
			u.startReader(self)
		}
	case messages.Frames:
		if err = u.noteFrames(self, message); u.silence != nil {
			u.keepTurn()
		}
	case messages.Unreadable:
		err = message.Err
	case messages.RuntimesCompiled:
		err = u.makePlan(self, message)
	case messages.Turn:
		u.keepTurn()
	case messages.Ask:
		err = u.ask(message)
	case messages.Impair:
		err = u.impair(message.Hit)
	case messages.Done:
		job := message.Job
		arrived, ok := u.journal.TakeBack(job)
		if ok {
			u.traceQueue(job)
		}
		if ok && u.Hops != nil {
			u.Hops.Record(report.HopQueue, job.Began.Sub(arrived))
			defer u.Hops.Since(report.HopReply, job.Began.Add(job.Took))
		}
	case *messages.PinStarted, *messages.PinQuery, *messages.PinDone:
		err = u.fromPin(message)
	case supervisor.Ended:
		err = u.noteEnd(self, message)
	case *actor.Stopped:
		if u.conn.HungUp() { // as after an error in the source, which the reader has yet to see
			u.end()
		}
		u.abort(errors.New("the engine stopped before this unit was done"))
		u.conn.Flush(self.GoFunc)
		u.conn.Close()
		u.track.End(u.outcome)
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
	self.FaultPoint()
	u.conn.Flush(self.GoFunc)
}

// noteEnd takes the end of the reader, or of another of the unit's goroutines.
func (u *unit) noteEnd(self *supervisor.Child, ended supervisor.Ended) error {
	switch abandoned := errors.Is(ended.Err, supervisor.ErrAbandoned); {
	case ended.Goroutine == u.saver:
		u.saver = nil
	case ended.Goroutine != u.reader && abandoned: // a second delivery
		return nil
	case ended.Goroutine != u.reader:
	case abandoned: // it is stuck in a pass
		u.startReader(self)
		return nil
	case ended.Err == nil: // the compiler has hung up
		u.end()
		self.Stop()
	default:
		self.Stop()
	}
	return ended.Err
}

func (u *unit) noteFrames(self *supervisor.Child, message messages.Frames) error {
	if u.next != message.Next {
		u.next, u.framesNoted, u.readerWaits = message.Next, 0, true
	}
	for u.framesNoted < len(message.Frames) && !u.over {
		if err := u.noteFrame(self, message.Frames[u.framesNoted], message.At); err != nil {
			return err
		}
		u.framesNoted++
		self.FaultPoint()
	}
	return nil
}

var errOutOfTurn = errors.New("a frame is out of turn")

func (u *unit) noteFrame(self *supervisor.Child, frame *link.ToEngine, at time.Time) error {
	if hello := frame.GetHello(); hello != nil && u.work == nil {
		return u.noteHello(self, hello)
	}
	if u.work == nil || u.finish != nil {
		return errOutOfTurn
	}
	u.recording.Frame(frame)
	switch body := frame.Message.(type) {
	case *link.ToEngine_Snapshot:
		return u.noteSnapshot(body.Snapshot, at)
	case *link.ToEngine_PinEvent, *link.ToEngine_PinAnswer:
		return u.toPin(frame)
	case *link.ToEngine_EarlyDone:
		u.earlyDone = u.pin == nil && u.Plan.OnlyEarly()
	case *link.ToEngine_Refused:
		return errors.New("gimbal: this unit cannot go on without that edit")
	case *link.ToEngine_Finish:
		u.finish = body.Finish
	case *link.ToEngine_Answers:
		if len(u.asked) == 0 {
			return errOutOfTurn
		}
		u.recording.Answers(u.asked[0].Seq, u.asked[0].Query, body.Answers)
		offer(u.asked[0].Reply, body.Answers)
		u.asked = u.asked[1:]
	default:
		return errOutOfTurn
	}
	return nil
}

func (u *unit) noteHello(self *supervisor.Child, hello *link.Hello) error {
	u.work = &work.Unit{Context: u.context, Hello: hello, Root: string(u.Root), Track: u.track}
	u.nameTrack()
	u.ledger, u.recording = u.Ledgers.Open(u.work), capture.Begin(u.Capture, u.work)
	if u.digest != "" && hello.Digest != u.digest {
		return fmt.Errorf("gimbal: this compiler's flags are for other passes, or another gimbal, than the engine runs (digest %q, not %q): "+
			"get the flags again from 'gimbal flags', or restart 'gimbal serve'", hello.Digest, u.digest)
	}
	if !u.Plan.HasRuntimes() {
		return u.makePlan(self, messages.RuntimesCompiled{})
	}
	unit := u.work
	self.GoFunc(func() {
		symbols, standard := u.Workers.Runtimes.Symbols(unit, u.Plan.Steps)
		self.Send(messages.RuntimesCompiled{Symbols: symbols, StandardFunctions: standard})
	})
	return nil
}

func (u *unit) makePlan(self *supervisor.Child, runtimes messages.RuntimesCompiled) error {
	if u.over || u.planned != nil {
		return nil
	}
	u.planned = u.Plan.Message()
	u.planned.RuntimeSymbols, u.planned.StandardFunctions = runtimes.Symbols, runtimes.StandardFunctions
	if len(u.Pins) > 0 { // their hooks are part of the plan
		return u.startPin(self)
	}
	return u.conn.Queue(&link.ToShim{Message: &link.ToShim_Plan{Plan: u.planned}})
}

func (u *unit) noteSnapshot(snapshot *link.Snapshot, at time.Time) error {
	positions := u.Plan.Positions
	if int(snapshot.Position) >= len(positions) || int(snapshot.FirstStep) > len(positions[snapshot.Position].Steps) {
		return fmt.Errorf("snapshot %d is for a step that is not in the plan", snapshot.Seq)
	}
	if u.earlyDone {
		return fmt.Errorf("snapshot %d comes after the last", snapshot.Seq)
	}
	u.noteTables(snapshot.Tables)
	u.latest = max(u.latest, snapshot.Function)
	task := &work.Task{Snapshot: snapshot, Position: positions[snapshot.Position], Tables: u.tables, Next: int(snapshot.FirstStep), WaitsSince: at}
	if task.Blocks() && !snapshot.Waits {
		return fmt.Errorf("the compiler does not wait for snapshot %d, as its passes require", snapshot.Seq)
	}
	if err := u.ledger.Exclude(task); err != nil {
		return err
	}
	task.SkipUnwantedSteps()
	return u.journal.Add(task, at)
}

func (u *unit) noteTables(tables []byte) {
	if len(tables) > 0 {
		u.tables = append(u.tables, tables)
		u.tableBytes += len(tables)
	}
}

func (u *unit) ask(message messages.Ask) error {
	repeated := len(u.asked) > 0 && u.asked[len(u.asked)-1].Reply == message.Reply
	if u.over || repeated || !u.journal.Awaits(message.Seq) {
		return nil
	}
	query, err := message.Query.MarshalVT()
	if err != nil {
		return err
	}
	u.asked = append(u.asked, message)
	return u.conn.Queue(&link.ToShim{Message: &link.ToShim_Query{Query: &link.Query{Seq: message.Seq, Query: query}}})
}

func (u *unit) impair(hit *fault.Hit) error {
	if u.impaired == hit || u.over {
		return nil
	}
	u.impaired = hit
	hit.Injected()
	u.conn.Impair(attempt.Impairment(hit), hit.Recovered)
	if hit.Cut { // the frame that says so is the one to be torn
		return fmt.Errorf("the injected fault %s has cut its connection", hit.Name())
	}
	return nil
}

func (u *unit) abort(cause error) {
	if u.over {
		return
	}
	u.end()
	u.Ledgers.Tally.Aborted()
	u.outcome = trace.Details{Outcome: "failed", Cause: cause.Error()}
	var source []byte
	if u.work != nil {
		source = u.work.Hello.Source
	}
	u.Log.Error("unit aborted", "source", source, "cause", cause)
	_ = u.conn.Queue(&link.ToShim{Message: &link.ToShim_Abort{Abort: cause.Error()}})
}

// end stops the unit's work. Its reader then only waits for the compiler to hang up.
func (u *unit) end() {
	u.over = true
	u.cancel()
}

func (u *unit) Describe() supervisor.State {
	if u.work == nil {
		return supervisor.State{Doing: "waiting for the compiler"}
	}
	return supervisor.State{Doing: fmt.Sprintf("%q, process %d", u.work.Hello.Source, u.work.Hello.Pid)}
}
