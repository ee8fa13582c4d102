package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/plan"
)

// A Gap is code that did not reach a position of the plan, or a PIN server's hook.
type Gap struct {
	Steps []*plan.Step // that run there
	Label string       // of the position or hook

	Missed   int    // functions that GCC compiled without reaching it
	Example  string // one of those
	Deferred int    // units that left it to an LTO link
}

// Passes names the steps.
func (g Gap) Passes() string {
	names := make([]string, len(g.Steps))
	for i, step := range g.Steps {
		names[i] = step.Info.Name
	}
	return strings.Join(names, ", ")
}

// MissedWarning tells of the missed functions.
func (g Gap) MissedWarning() string {
	return fmt.Sprintf("%s did not run on %s, such as '%s': GCC compiled them without reaching %s",
		g.Passes(), Plural(g.Missed, "function"), g.Example, g.Label)
}

func (g Gap) warnings() (all []string) {
	if g.Missed > 0 {
		all = append(all, g.MissedWarning())
	}
	if g.Deferred > 0 {
		all = append(all, fmt.Sprintf("%s did not run on %s: with -flto, %s comes at link time, and no LTO link came after them in this run",
			g.Passes(), Plural(g.Deferred, "unit"), g.Label))
	}
	return all
}

// addGap keeps the sums in an order, and with an example, that do not depend on timing.
func (t *Tally) addGap(gap Gap) {
	i, known := slices.BinarySearchFunc(t.gaps, gap, func(a, b Gap) int {
		return cmp.Or(cmp.Compare(a.Steps[0].Index, b.Steps[0].Index), cmp.Compare(a.Label, b.Label))
	})
	if !known {
		t.gaps = slices.Insert(t.gaps, i, Gap{Steps: gap.Steps, Label: gap.Label})
	}
	sum := &t.gaps[i]
	if gap.Missed > 0 && (sum.Missed == 0 || gap.Example < sum.Example) {
		sum.Example = gap.Example
	}
	sum.Missed += gap.Missed
	sum.Deferred += gap.Deferred
	for _, step := range gap.Steps {
		t.report.Passes[step.Index].Skipped += gap.Missed
	}
}
