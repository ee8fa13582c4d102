package ledger

// What a ledger keeps for a pass's author: findings with their places, and snapshots to replay.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/report/sourcefile"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

func (l *Ledger) noteFindings(task *work.Task, step *plan.Step, findings []*wire.Finding) {
	if len(findings) == 0 || l.Resident && l.Settings.Sarif == "" {
		return
	}
	unit, err := l.unit.IR(task.Tables)
	var positions []ir.Pos
	if err == nil {
		positions, err = host.LocateAll(unit, task.Snapshot.Body, findings)
	}
	for i, f := range findings {
		finding := report.Finding{
			Finding: sarif.Finding{Pass: step.Info.Name, Severity: f.Severity, Message: f.Message, Function: memberOf(task, f).GetName()},
			Step:    step.Index,
		}
		if err == nil { // or else it is kept without a place
			finding.Pos, finding.File = positions[i], positions[i].File
			finding.Pos.File = sourcefile.Path(unit, positions[i])
		}
		l.sums.Findings = append(l.sums.Findings, finding)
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
