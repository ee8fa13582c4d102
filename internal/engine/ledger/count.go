package ledger

// The results of the steps, task by task.

import (
	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Enter counts a task. What comes after the unit's failure counts as skipped,
// whether or not a worker happened to reach it.
func (l *Ledger) Enter(task *work.Task) {
	for _, member := range task.Members() {
		l.functions[member.Function] = true
	}
	l.noteChoice(task)
	first := int(task.Snapshot.FirstStep)
	for i, step := range task.Position.Steps[first:] {
		if l.stepsEnded {
			l.sums.Passes[step.Index].Skipped += task.Size()
			continue
		}
		if i == len(task.Results) {
			return // a fresh snapshot brings the function to the other steps
		}
		l.count(task, step, &task.Results[i], len(task.ExcludedFrom(first+i).All))
	}
}

func (l *Ledger) count(task *work.Task, step *plan.Step, result *work.Result, excluded int) {
	pass := &l.sums.Passes[step.Index]
	pass.Retries += result.Retries
	if result.Failure != nil {
		pass.Skipped += task.Size()
		where := "on function '" + task.Snapshot.Name + "'"
		if task.Position.WholeUnit {
			where = "on the unit '" + string(l.unit.Hello.Source) + "'"
		}
		level, text := l.fail(step, where+Times(result.Retries), result.Failure)
		l.stepsEnded = level == link.Diagnostic_ERROR
		if !attempt.IsDisagreement(result.Failure) { // which one run of a replay would not show
			text += l.save(task, step)
		}
		l.remark(task, step, &wire.Finding{}, remark{level: level, text: text})
		return
	}
	pass.Functions += task.Size() - excluded
	pass.Excluded += excluded
	pass.Changed += len(result.Changed)
	for _, counter := range result.Counters {
		pass.Count(counter.Name, counter.Add)
	}
	l.facts.Add(step.Index, task.Snapshot.Function, result.Facts)
	if l.admit(step, result.Findings) {
		l.noteFindings(task, step, result.Findings)
	}
}
