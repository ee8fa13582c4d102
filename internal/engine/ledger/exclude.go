package ledger

// The functions that the user keeps from a pass.

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func (l *Ledger) function(member *link.Member) narrow.Function {
	return narrow.Function{Name: member.Name, Symbol: string(member.Symbol), Source: string(l.unit.Hello.Source), Number: int(member.Function)}
}

// Exclude marks the functions that the user keeps from each step: by its filter, and
// from a step that rewrites also by --only and --bisect.
func (l *Ledger) Exclude(task *work.Task) error {
	rule, steps := &l.Settings.Narrow, task.Position.Steps
	var files []string
	if slices.ContainsFunc(steps[task.Next:], func(step *plan.Step) bool { return step.Filter != nil }) {
		var err error
		if files, err = l.unit.FilesOf(task); err != nil {
			return err
		}
	} else if !rule.Active() {
		return nil
	}
	task.Excluded = make([]work.Exclusion, len(steps))
	for i := task.Next; i < len(steps); i++ {
		step, excluded := steps[i], &task.Excluded[i]
		for n, member := range task.Members() {
			filtered := step.Filter != nil && !l.unit.Takes(step.Filter, files[n])
			if filtered {
				excluded.Filtered = append(excluded.Filtered, uint32(n+1))
			}
			if filtered || step.Info.Rewrites && !rule.Includes(l.function(member)) {
				excluded.All = append(excluded.All, uint32(n+1))
			}
		}
	}
	return markModule(task)
}

// markModule states in a whole unit's snapshot what is excluded, which the plan makes
// the same for all steps of its position. The bodies stay, as a pass may rely on seeing them all.
func markModule(task *work.Task) (err error) {
	excluded := task.ExcludedFrom(task.Next)
	if !task.Position.WholeUnit || len(excluded.All) == 0 || len(excluded.All) == task.Size() {
		return nil
	}
	body := slices.Clip(task.Snapshot.Body)
	if len(excluded.Filtered) > 0 && task.Position.Steps[task.Next].Info.Rewrites {
		if body, err = keepCallees(body, excluded.Filtered); err != nil {
			return fmt.Errorf("the compiler sent a bad snapshot: %w", err)
		}
	}
	for _, n := range excluded.All {
		body = wire.Exclude(body, int(n))
	}
	task.Snapshot.Body = body
	return nil
}

// keepCallees forbids clones of what the callers name, since those could not be made to call them.
func keepCallees(encoded []byte, callers []uint32) ([]byte, error) {
	var module wire.Module
	if err := module.UnmarshalVT(encoded); err != nil {
		return nil, err
	}
	named := map[uint32]bool{}
	for _, n := range callers {
		for _, value := range module.Functions[n-1].Values {
			if value.Kind == wire.Value_GLOBAL {
				named[value.Index] = true
			}
		}
	}
	for _, function := range module.Functions {
		if named[function.Self] {
			function.Flags &^= uint32(wire.Function_CLONEABLE)
		}
	}
	return module.MarshalVT()
}

func (l *Ledger) noteChoice(task *work.Task) {
	rule := l.Settings.Narrow
	if !rule.Active() {
		return
	}
	var changed []uint32
	if task.Patch != nil {
		changed = task.Results[len(task.Results)-1].Changed
	}
	for n, member := range task.Members() {
		_, found := slices.BinarySearch(changed, uint32(n+1))
		l.sums.Narrowed.Note(rule, l.function(member), found)
	}
}
