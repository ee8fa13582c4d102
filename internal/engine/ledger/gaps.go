package ledger

// The positions and hooks that a unit's functions did not reach.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

func (l *Ledger) noteGaps(finish *link.Finish) (err error) {
	var positions, hooks []report.Gap
	for _, position := range l.Plan.Positions {
		positions = append(positions, report.Gap{Steps: position.Steps, Label: position.Label})
	}
	for _, hook := range l.hooks {
		hooks = append(hooks, report.Gap{Steps: []*plan.Step{hook.server.step}, Label: hook.label})
	}
	l.sums.Gaps, l.sums.LeftToLink = nil, !l.sums.Fat && len(finish.Deferred) == len(positions)
	note := func(places []report.Gap, i uint32, deferred int, missed uint32, example string) {
		if int(i) >= len(places) {
			err = errors.Join(err, fmt.Errorf("the compiler names position %d, which is not in the plan", i))
			return
		}
		gap := places[i]
		// With in=, a header's functions may be taken though the unit is not.
		gap.Steps = slices.DeleteFunc(slices.Clone(gap.Steps), func(step *plan.Step) bool { return !step.Filter.HasIn() && !l.unit.TakesWhole(step.Filter) })
		if len(gap.Steps) == 0 {
			return
		}
		gap.Deferred, gap.Missed, gap.Example = deferred, int(missed), example
		l.sums.Gaps = append(l.sums.Gaps, gap)
	}
	for _, i := range finish.Deferred {
		note(positions, i, 1, 0, "")
	}
	for _, i := range finish.Pin.GetDeferred() {
		note(hooks, i, 1, 0, "")
	}
	for _, missed := range finish.Missed {
		note(positions, missed.Position, 0, missed.Functions, missed.Example)
	}
	for _, missed := range finish.Pin.GetMissed() {
		note(hooks, missed.Hook, 0, missed.Functions, missed.Example)
	}
	return err
}

// gapNotices returns the warnings that cannot wait for the end of the run. A
// resident engine has no such end, and a later hit in ccache replays only what
// the compiler printed.
func (l *Ledger) gapNotices() (notices []string) {
	for _, gap := range l.sums.Gaps {
		switch {
		case gap.Deferred > 0 && l.Resident && !l.Tally.Linked():
			notices = append(notices, fmt.Sprintf("%s has not run yet: with -flto, %s comes at link time, so the link needs gimbal's flags too", gap.Passes(), gap.Label))
		case gap.Missed > 0 && (l.Resident || proc.Under(int(l.unit.Hello.Pid), "ccache")):
			notices = append(notices, gap.MissedWarning())
		}
	}
	return notices
}
