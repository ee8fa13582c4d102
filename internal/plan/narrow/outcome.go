package narrow

import (
	"cmp"
	"fmt"
	"io"
	"slices"
)

// An Outcome records what a rule has matched in one or more units.
type Outcome struct {
	Highest int
	Last    []Last   // at most one from each unit
	Matched []string // of Rule.Only
}

// A Bisection is the report's entry for --bisect. Its keys are a stable interface.
type Bisection struct {
	Limit   int    `json:"limit"`
	Highest int    `json:"highest"` // the least limit that includes every function
	Last    []Last `json:"last"`    // those whose number is the limit, changed ones first
}

// Last is the last function that --bisect includes in a unit.
type Last struct {
	Function string `json:"function"`
	Symbol   string `json:"symbol"`
	Source   string `json:"source"`
	Changed  bool   `json:"changed"`
}

// Note records that a function has reached a position.
func (o *Outcome) Note(r Rule, f Function, changed bool) {
	o.Highest = max(o.Highest, f.Number)
	for _, glob := range r.Only {
		if !slices.Contains(o.Matched, glob) && f.Matches(glob) {
			o.Matched = append(o.Matched, glob)
		}
	}
	if r.Bisect != nil && f.Number == *r.Bisect && r.Includes(f) {
		changed = changed || len(o.Last) > 0 && o.Last[0].Changed
		o.Last = []Last{{f.Name, f.Symbol, f.Source, changed}}
	}
}

// Add merges another unit's outcome.
func (o *Outcome) Add(unit Outcome) {
	o.Highest = max(o.Highest, unit.Highest)
	if len(unit.Last) > 0 && !slices.Contains(o.Last, unit.Last[0]) {
		o.Last = append(o.Last, unit.Last[0])
	}
	for _, glob := range unit.Matched {
		if !slices.Contains(o.Matched, glob) {
			o.Matched = append(o.Matched, glob)
		}
	}
}

// Warnings names each --only that matched nothing, which is probably a typo.
func (o Outcome) Warnings(r Rule) (warnings []string) {
	for _, glob := range r.Only {
		if !slices.Contains(o.Matched, glob) {
			warnings = append(warnings, fmt.Sprintf("--only %s matches no function that this run compiled", glob))
		}
	}
	return warnings
}

// Bisection returns nil unless the rule bisects.
func (o Outcome) Bisection(r Rule) *Bisection {
	if r.Bisect == nil {
		return nil
	}
	last := append([]Last{}, o.Last...)
	rank := map[bool]int{false: 1}
	slices.SortFunc(last, func(a, b Last) int {
		return cmp.Or(rank[a.Changed]-rank[b.Changed], cmp.Compare(a.Source, b.Source), cmp.Compare(a.Symbol, b.Symbol))
	})
	return &Bisection{*r.Bisect, o.Highest, last}
}

// Print lists the functions that may have been miscompiled. A nil Bisection prints nothing.
func (b *Bisection) Print(w io.Writer) {
	if b == nil {
		return
	}
	_, _ = fmt.Fprintf(w, "gimbal: --bisect %d of %d", b.Limit, b.Highest)
	if len(b.Last) == 0 {
		_, _ = fmt.Fprintf(w, "; no included function has the number %d\n", b.Limit)
		return
	}
	_, _ = fmt.Fprintln(w, "; the last function included in each unit:")
	const shown = 10
	for _, last := range b.Last[:min(len(b.Last), shown)] {
		_, _ = fmt.Fprintf(w, "  %s@%s (%s)\n", last.Function, last.Source, map[bool]string{true: "changed", false: "unchanged"}[last.Changed])
	}
	if len(b.Last) > shown {
		_, _ = fmt.Fprintf(w, "  and %d more, which --report lists\n", len(b.Last)-shown)
	}
}
