package actors

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A ledger sums up one unit's results. They count for the build only once the
// unit has finished.
type ledger struct {
	plan      *plan.Plan
	skip      bool
	unit      report.Unit
	functions map[uint32]bool
	remarks   []remark
	evidence  evidence
	facts     facts.Sheet
}

type remark struct {
	function   uint32
	step       int
	diagnostic *link.Diagnostic
}

func newLedger(crew *Crew, shared *work.Unit) ledger {
	return ledger{
		evidence:  evidence{crew: crew, shared: shared},
		plan:      &crew.Plan,
		skip:      crew.Settings.OnFailure == config.Skip,
		unit:      report.Unit{Partition: shared.Hello.Role == link.Hello_LTO_LINK, Passes: make([]report.Pass, len(crew.Plan.Steps))},
		functions: map[uint32]bool{},
	}
}

// enter counts a task. What comes after the unit's failure counts as skipped,
// whether or not a worker happened to reach it.
func (l *ledger) enter(task *work.Task) {
	for _, member := range task.Members() {
		l.functions[member.Function] = true
	}
	l.evidence.noteChoice(&l.unit, task)
	for i, step := range task.Position.Steps[task.Snapshot.FirstStep:] {
		if l.unit.Failed {
			l.unit.Passes[step.Index].Skipped += task.Size()
			continue
		}
		if i == len(task.Results) {
			return // a fresh snapshot brings the function to the other steps
		}
		l.count(task, step, &task.Results[i])
	}
}

func (l *ledger) count(task *work.Task, step *plan.Step, result *work.Result) {
	pass := &l.unit.Passes[step.Index]
	pass.Retries += result.Retries
	if result.Failure != nil {
		pass.Skipped += task.Size()
		l.fail(task, step, result)
		return
	}
	pass.Functions += task.Size()
	if step.Info.Rewrites {
		pass.Functions -= task.Excluded
		pass.Excluded += task.Excluded
	}
	pass.Changed += len(result.Changed)
	for _, counter := range result.Counters {
		pass.Count(counter.Name, counter.Add)
	}
	l.facts.Add(step.Index, task.Snapshot.Function, result.Facts)
	pass.Findings += len(result.Findings)
	l.evidence.noteFindings(&l.unit, task, step, result.Findings)
	for _, finding := range result.Findings {
		l.remark(task, step, severity(finding.Severity), finding, finding.Message+" ["+step.Info.Name+"]")
	}
}

func severity(of wire.Finding_Severity) link.Diagnostic_Severity {
	switch of {
	case wire.Finding_ERROR:
		return link.Diagnostic_ERROR
	case wire.Finding_NOTE:
		return link.Diagnostic_NOTE
	default:
		return link.Diagnostic_WARNING
	}
}

func (l *ledger) fail(task *work.Task, step *plan.Step, result *work.Result) {
	subject := "function '" + task.Snapshot.Name + "'"
	if task.Position.WholeUnit {
		subject = "the unit '" + string(l.evidence.shared.Hello.Source) + "'"
	}
	level, text := link.Diagnostic_ERROR, fmt.Sprintf("gimbal: pass '%s' failed on %s", step.Info.Name, subject)
	if result.Retries > 0 {
		text += fmt.Sprintf(" %d times", result.Retries+1)
	}
	if l.skip {
		level, text = link.Diagnostic_NOTICE, text+", and is skipped there"
	} else {
		l.unit.Failed = true
	}
	l.remark(task, step, level, &wire.Finding{}, text+": "+strings.TrimSpace(result.Failure.Error())+l.evidence.save(task, step))
}

// memberOf returns the function that a verified finding is about, or nil for the whole unit.
func memberOf(task *work.Task, at *wire.Finding) *link.Member {
	if task.Position.WholeUnit && at.Function == 0 {
		return nil
	}
	return task.Members()[max(at.Function, 1)-1]
}

func (l *ledger) remark(task *work.Task, step *plan.Step, level link.Diagnostic_Severity, at *wire.Finding, text string) {
	member, diagnostic := memberOf(task, at), &link.Diagnostic{Severity: level, Text: text}
	if member != nil {
		diagnostic.Seq, diagnostic.Member, diagnostic.Stmt = task.Snapshot.Seq, at.Function, at.Stmt
	}
	l.remarks = append(l.remarks, remark{member.GetFunction(), step.Index, diagnostic})
}

// close completes the unit's sums, and returns what the compiler is to print.
func (l *ledger) close(finish *link.Finish) (*link.Verdict, error) {
	l.unit.Functions = len(l.functions)
	l.unit.Missed, l.unit.Deferred = finish.Missed, finish.Deferred
	positions := slices.Clone(finish.Deferred)
	for _, missed := range finish.Missed {
		positions = append(positions, missed.Position)
	}
	if len(positions) > 0 && int(slices.Max(positions)) >= len(l.plan.Positions) {
		return nil, fmt.Errorf("the compiler names position %d, which is not in the plan", slices.Max(positions))
	}
	// Snapshots that follow a patch arrive in an order that depends on timing.
	slices.SortStableFunc(l.remarks, func(a, b remark) int {
		return cmp.Or(cmp.Compare(a.function, b.function), cmp.Compare(a.step, b.step))
	})
	verdict := &link.Verdict{}
	for _, remark := range l.remarks {
		verdict.Diagnostics = append(verdict.Diagnostics, remark.diagnostic)
	}
	return verdict, nil
}
