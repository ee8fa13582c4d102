package ledger

// The functions that the user keeps from a pass.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func (l *Ledger) function(member *link.Member) narrow.Function {
	return narrow.Function{Name: member.Name, Symbol: string(member.Symbol), Source: string(l.unit.Hello.Source), Number: int(member.Function)}
}

// Exclude marks the functions that the user keeps from being rewritten.
func (l *Ledger) Exclude(task *work.Task) {
	rule := &l.Settings.Narrow
	if !rule.Active() {
		return
	}
	body := slices.Clip(task.Snapshot.Body)
	task.Excluded = 0
	for n, member := range task.Members() {
		if !rule.Includes(l.function(member)) {
			task.Excluded++
			if wire.IsModule(body) {
				body = wire.Exclude(body, n+1)
			}
		}
	}
	task.Snapshot.Body = body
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
