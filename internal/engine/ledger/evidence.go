package ledger

// What a ledger keeps for a pass's author: findings with their places, and snapshots to replay.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// noteFindings keeps findings, with their places, for the end of the unit.
func (l *Ledger) noteFindings(task *work.Task, step *plan.Step, findings []*wire.Finding) {
	if len(findings) == 0 {
		return
	}
	unit, err := l.unit.IR(task.Tables)
	var places []ir.Range
	if err == nil {
		places, err = host.LocateAll(unit, task.Snapshot.Body, findings)
	}
	for i, f := range findings {
		found := &finding.Finding{
			Pass: step.Info.Name, Step: int32(step.Index), Severity: f.Severity, Message: f.Message, Details: f.Details,
			Function: memberOf(task, f).GetName(), Dir: l.directory,
		}
		if err == nil { // or else it is kept without a place
			found.Place(places[i])
		}
		l.remark(task, step, f, remark{finding: found})
	}
}

// save keeps a step's first failure in the unit, and returns a line that says how to replay it.
func (l *Ledger) save(task *work.Task, step *plan.Step) string {
	if l.SaveFailure == nil || slices.Contains(l.saved, step) {
		return ""
	}
	l.saved = append(l.saved, step)
	return l.SaveFailure(step, replay.Snapshot{
		Pass: step.Info.Name, At: task.Position.Label, Options: step.Options,
		Answers: task.Asked.Answers(), Tables: task.Tables, Function: task.Snapshot.Body,
	})
}
