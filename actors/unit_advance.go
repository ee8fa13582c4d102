package actors

// What a unit does after each message.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
)

// advance does all that the unit's state calls for.
func (u *unit) advance(self *supervisor.Child) error {
	u.journal.DropAfterFailure(u.work)
	if err := u.journal.SendOutcomes(func(task *work.Task) error {
		self.FaultPoint()
		defer u.traceReply(task)
		return u.sendOutcome(task)
	}); err != nil {
		return err
	}
	u.journal.RemoveFinished(func(task *work.Task) {
		self.FaultPoint()
		u.ledger.Enter(task)
		u.recording.Enter(task)
		u.traceReply(task)
	})
	u.conn.Flush(self.GoFunc) // before the jobs, since the compiler is waiting
	u.submitJobs(self)

	// Not reading holds the compiler back. But a pass may be waiting for answers.
	if u.readerWaits && (!u.holdsBack(self) || len(u.asked) > 0) {
		u.readerWaits = false
		offer(u.next, messages.Order{})
	}
	// This frees megabytes for the long time that GCC has yet to spend on a large unit.
	if u.earlyDone && u.tables != nil && u.journal.Empty() {
		u.tables = nil
		u.work.FreeTables()
		if u.endTurn != nil {
			u.endTurn()
		}
	}
	if u.waitsForTurn(self) && u.journal.Empty() { // they are decoded again when the turn has come
		u.work.FreeTables()
	}
	if u.finish == nil || !u.journal.Empty() {
		return nil
	}
	return u.sendVerdict(self)
}

func (u *unit) holdsBack(self *supervisor.Child) bool {
	return u.waitsForTurn(self) || u.journal.Full()
}

func (u *unit) sendOutcome(task *work.Task) error {
	outcome := &link.Outcome{Seq: task.Snapshot.Seq}
	if task.Patch != nil && !u.work.FailedBefore(task) {
		outcome.Patch, outcome.Step = task.Patch, uint32(task.Next-1)
		if task.Runtime != nil && !u.runtimes[string(task.Runtime)] {
			outcome.Runtime = task.Runtime
		}
	}
	if err := u.conn.Queue(&link.ToShim{Message: &link.ToShim_Outcome{Outcome: outcome}}); err != nil {
		return err
	}
	u.recording.Outcome(outcome)
	if outcome.Runtime != nil {
		u.runtimes[string(outcome.Runtime)] = true
	}
	return nil
}

func (u *unit) submitJobs(self *supervisor.Child) {
	jobs := u.journal.Dispatch(u.work)
	for _, job := range jobs {
		submit := messages.Submit{Job: job, Unit: self}
		if u.readerWaits && len(jobs) == 1 && u.readerCanDo(job) && !u.holdsBack(self) {
			u.readerWaits, submit.Reader = false, u.next
		}
		u.unsent = append(u.unsent, submit)
	}
	for len(u.unsent) > 0 {
		self.FaultPoint()
		u.Handlers.Send(u.unsent[0])
		u.unsent = slices.Delete(u.unsent, 0, 1)
	}
}

// readerCanDo reports whether the reader has nothing better to do than the job:
// the compiler waits for it, it looks short, and no answers will need reading.
func (u *unit) readerCanDo(job *work.Job) bool {
	asks := func(step *plan.Step) bool { return step.Info.Asks }
	return (job.Urgent || u.finish != nil) && u.journal.Short(job) && !slices.ContainsFunc(u.Plan.Steps, asks)
}

// sendVerdict counts the unit before the verdict is flushed, so that a build never outruns its report.
func (u *unit) sendVerdict(self *supervisor.Child) (err error) {
	if u.verdict == nil {
		if err = u.ledger.Close(u.finish); err != nil {
			return err
		}
		var reported *link.Verdict
		if u.recording != nil {
			reported = u.ledger.AsReported()
		}
		if u.verdict = u.ledger.Verdict(); u.work.Hello.Replay != nil {
			u.verdict = reported
		}
		if u.recording.Close(reported) && u.ledger.Whole() {
			u.saver = self.Go(func(*supervisor.Goroutine) error {
				u.recording.Save(u.Workers.Runtimes.Stored(u.work, u.Plan.Steps))
				return nil
			})
		}
	}
	if u.saver != nil { // a slow disk holds the compilers back, so that recordings do not pile up
		return nil
	}
	if err = u.conn.Queue(&link.ToShim{Message: &link.ToShim_Verdict{Verdict: u.verdict}}); err == nil {
		u.end()
		u.verdict = &link.Verdict{} // it may be large
		u.ledger.Commit()
	}
	return err
}
