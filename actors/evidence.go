package actors

// What a unit's ledger keeps for a pass's author: the functions that --only and
// --bisect chose, findings for --sarif, and snapshots to replay.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/report/sourcefile"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

type evidence struct {
	crew   *Crew
	shared *work.Unit
	saved  []*plan.Step // those that have a snapshot from this unit
}

func (e *evidence) function(member *link.Member) narrow.Function {
	return narrow.Function{Name: member.Name, Symbol: string(member.Symbol), Source: string(e.shared.Hello.Source), Number: int(member.Function)}
}

// exclude marks the functions that the user keeps from being rewritten.
func (e *evidence) exclude(task *work.Task) {
	rule := &e.crew.Settings.Narrow
	if !rule.Active() {
		return
	}
	body := slices.Clip(task.Snapshot.Body)
	task.Excluded = 0
	for n, member := range task.Members() {
		if !rule.Includes(e.function(member)) {
			task.Excluded++
			if wire.IsModule(body) {
				body = wire.Exclude(body, n+1)
			}
		}
	}
	task.Snapshot.Body = body
}

func (e *evidence) noteChoice(sums *report.Unit, task *work.Task) {
	rule := e.crew.Settings.Narrow
	if !rule.Active() {
		return
	}
	var changed []uint32
	if task.Patch != nil {
		changed = task.Results[len(task.Results)-1].Changed
	}
	for n, member := range task.Members() {
		_, found := slices.BinarySearch(changed, uint32(n+1))
		sums.Narrowed.Note(rule, e.function(member), found)
	}
}

func (e *evidence) noteFindings(sums *report.Unit, task *work.Task, step *plan.Step, findings []*wire.Finding) {
	if len(findings) == 0 || e.crew.Settings.Sarif == "" {
		return
	}
	unit, err := e.shared.IR(task)
	var positions []ir.Pos
	if err == nil {
		positions, err = host.LocateAll(unit, task.Snapshot.Body, findings)
	}
	for i, f := range findings {
		finding := sarif.Finding{Pass: step.Info.Name, Severity: f.Severity, Message: f.Message, Function: memberOf(task, f).GetName()}
		if err == nil { // or else it is kept without a place
			finding.Pos = positions[i]
			finding.Pos.File = sourcefile.Path(unit, positions[i])
		}
		sums.Found(finding)
	}
}

// save keeps a step's first failure in the unit, and returns a line that says how to replay it.
func (e *evidence) save(task *work.Task, step *plan.Step) string {
	if e.crew.SaveFailure == nil || slices.Contains(e.saved, step) {
		return ""
	}
	e.saved = append(e.saved, step)
	return e.crew.SaveFailure(step, replay.Snapshot{
		Pass: step.Info.Name, At: task.Position.Label, Options: step.Options,
		Answers: task.Asked.Answers(), Tables: task.Tables, Function: task.Snapshot.Body,
	})
}
