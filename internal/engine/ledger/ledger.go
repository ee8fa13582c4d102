// Package ledger counts one unit's results, and words what its compiler is to
// print. They count for the build only once the unit has finished.
package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/account"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Config is what all of a run's ledgers have in common.
type Config struct {
	Plan     *plan.Plan
	Settings config.Settings
	Policy   *finding.Policy
	Tally    *report.Tally
	// Book is nil in a resident engine. Keep takes each of its compiles that has finished.
	Book *account.Book
	Keep func(*account.Compile)
	// Resident says that the engine outlives builds, so it has no end of the build to warn at.
	Resident bool
	// SaveFailure, if set, keeps a snapshot, and returns what to add to the error.
	SaveFailure func(*plan.Step, replay.Snapshot) string
}

// A Ledger is the results of one unit.
type Ledger struct {
	*Config
	unit    *work.Unit
	compile *account.Compile // nil without a book
	finish  *link.Finish

	began     time.Time
	directory string // the compiler's, shared by all findings

	sums      report.Unit
	functions map[uint32]bool
	remarks   []remark
	found     []work.FindingCount // by step
	facts     facts.Sheet
	saved     []*plan.Step // those that have a saved snapshot from this unit
	hooks     []hook       // of PIN servers, as the compiler numbers them
	servers   []*pinServer
	hookEdits narrow.Outcome // kept apart from the steps' until the end, so that timing cannot matter

	// A failure ends the steps, or the hooks. Neither ends the other, since the
	// order between them depends on timing.
	stepsEnded, hooksEnded bool
}

// Open starts the ledger of a compiler that has said hello.
func (c *Config) Open(unit *work.Unit) *Ledger {
	c.Tally.Hooked()
	role := unit.Hello.Role
	l := &Ledger{
		Config: c, unit: unit, functions: map[uint32]bool{}, found: make([]work.FindingCount, len(c.Plan.Steps)),
		began: time.Now(), directory: string(unit.Hello.Directory),
		sums: report.Unit{Partition: role == link.Hello_LTO_LINK, Fat: role == link.Hello_FAT_LTO_COMPILE, Passes: make([]report.Pass, len(c.Plan.Steps))},
	}
	if c.Book != nil {
		l.compile = c.Book.Begin(unit.Hello)
	}
	return l
}

// fail applies --on-failure to a request that was given up, and returns what to tell the user.
func (l *Ledger) fail(step *plan.Step, where string, cause error) (link.Diagnostic_Severity, string) {
	level, skipped := link.Diagnostic_NOTICE, l.Settings.OnFailure == config.Skip
	if !skipped {
		level, l.sums.Failed = link.Diagnostic_ERROR, true
	}
	return level, "gimbal: " + Failure(step, where, skipped, WithMemoryLimit(cause, l.Settings.ServerMemory))
}

// Failure words the failure of any request.
func Failure(step *plan.Step, where string, skipped bool, cause error) string {
	if skipped {
		where += ", and is skipped there"
	}
	return fmt.Sprintf("pass '%s' failed %s: %s", step.Info.Name, where, strings.TrimSpace(cause.Error()))
}

// Times says how often a request was tried, if more than once.
func Times(retries int) string {
	if retries == 0 {
		return ""
	}
	return fmt.Sprintf(" %d times", retries+1)
}

// memberOf returns the function that a verified finding is about, or nil for the whole unit.
func memberOf(task *work.Task, at *wire.Finding) *link.Member {
	if task.Position.WholeUnit && at.Function == 0 {
		return nil
	}
	return task.Members()[max(at.Function, 1)-1]
}

func (l *Ledger) remark(task *work.Task, step *plan.Step, at *wire.Finding, r remark) {
	if member := memberOf(task, at); member != nil {
		r.function, r.seq, r.member, r.stmt = member.Function, task.Snapshot.Seq, at.Function, at.Stmt
	}
	r.step = int32(step.Index)
	l.remarks = append(l.remarks, r)
}

// Close takes the compiler's last message.
func (l *Ledger) Close(finish *link.Finish) error {
	if err := l.noteGaps(finish); err != nil {
		return err
	}
	l.finish = finish
	l.refuseFloods()
	l.countHooks(int(finish.Pin.GetFunctions()))
	l.sums.Functions = len(l.functions)
	// Snapshots that follow a patch arrive in an order that depends on timing.
	slices.SortStableFunc(l.remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.function, b.function), cmp.Compare(a.step, b.step))
	})
	return nil
}

// Whole reports whether no pass has failed anywhere in a closed ledger.
func (l *Ledger) Whole() bool {
	return !l.sums.Failed && !slices.ContainsFunc(l.sums.Passes, func(pass report.Pass) bool { return pass.Skipped > 0 })
}

// Commit adds a closed ledger to the build's results.
func (l *Ledger) Commit() {
	l.Tally.Commit(&l.sums)
	if l.compile != nil {
		l.compile.Finish(&l.sums, &l.facts, l.finish)
		l.Keep(l.compile)
	} else if l.Settings.ListsFindings() {
		l.Tally.Found(l.sums.Findings)
	}
	l.sums = report.Unit{} // the compiler may take long to print
}
