package account

// A unit's results, to and from the form in which they are stored.

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// encode leaves out retries, and all else that depends on timing, so equal units get equal records.
func encode(unit *report.Unit, sheet *facts.Sheet) *record.Results {
	r := &record.Results{Partition: unit.Partition, LeftToLink: unit.LeftToLink, Fat: unit.Fat, Functions: uint32(unit.Functions)}
	for i, pass := range unit.Passes {
		step := &record.Step{
			Functions: uint32(pass.Functions), Changed: uint32(pass.Changed), Findings: uint32(pass.Findings),
			Skipped: uint32(pass.Skipped), Excluded: uint32(pass.Excluded),
		}
		for _, name := range slices.Sorted(maps.Keys(pass.Counters)) {
			step.Counters = append(step.Counters, &record.Counter{Name: name, Value: pass.Counters[name]})
		}
		if !unit.Failed {
			step.Facts, step.FactsSize = sheet.Take(i)
		}
		r.Steps = append(r.Steps, step)
	}
	for _, f := range unit.Findings {
		r.Findings = append(r.Findings, &record.Finding{
			Pass: f.Pass, Step: uint32(f.Step), Severity: uint32(f.Severity), Message: f.Message, Function: f.Function,
			File: f.File, Line: uint32(f.Pos.Line), Column: uint32(f.Pos.Column),
		})
	}
	slices.SortFunc(r.Findings, func(a, b *record.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column),
			cmp.Compare(a.Step, b.Step), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Function, b.Function))
	})
	for _, gap := range unit.Gaps {
		stored := &record.Gap{Label: gap.Label, Missed: uint32(gap.Missed), Example: gap.Example, Deferred: gap.Deferred > 0}
		for _, step := range gap.Steps {
			stored.Steps = append(stored.Steps, uint32(step.Index))
		}
		r.Gaps = append(r.Gaps, stored)
	}
	if n := unit.Narrowed; n.Highest > 0 {
		r.Narrowed = &record.Narrowed{Highest: uint32(n.Highest), Matched: slices.Sorted(slices.Values(n.Matched))}
		for _, last := range n.Last {
			r.Narrowed.HasLast, r.Narrowed.Changed = true, last.Changed
			r.Narrowed.Function, r.Narrowed.Symbol, r.Narrowed.Source = last.Function, last.Symbol, last.Source
		}
	}
	return r
}

// decode leaves out the steps that were dropped, and the gaps that wait for a link.
func decode(unit *record.Unit, p *plan.Plan, dropped map[uint32]bool) *report.Unit {
	r := unit.Results
	u := &report.Unit{Partition: r.Partition, LeftToLink: r.LeftToLink, Fat: r.Fat, Functions: int(r.Functions), Passes: make([]report.Pass, len(r.Steps))}
	for i, step := range r.Steps {
		if dropped[uint32(i)] {
			continue
		}
		u.Passes[i] = report.Pass{
			Functions: int(step.Functions), Changed: int(step.Changed), Findings: int(step.Findings), Skipped: int(step.Skipped), Excluded: int(step.Excluded),
		}
		for _, counter := range step.Counters {
			u.Passes[i].Count(counter.Name, counter.Value)
		}
	}
	for _, f := range r.Findings {
		finding := sarif.Finding{Pass: f.Pass, Severity: wire.Finding_Severity(f.Severity), Message: f.Message, Function: f.Function}
		if f.File != "" {
			finding.Pos = ir.Pos{File: filepath.Clean(object.From(unit.Directory, f.File)), Line: int(f.Line), Column: int(f.Column)}
		}
		if !dropped[f.Step] {
			u.Findings = append(u.Findings, report.Finding{Finding: finding, Step: int(f.Step), File: f.File})
		}
	}
	for _, gap := range r.Gaps {
		if !gap.Deferred && !dropped[gap.Steps[0]] {
			u.Gaps = append(u.Gaps, decodeGap(gap, p))
		}
	}
	if n := r.Narrowed; n != nil {
		u.Narrowed = narrow.Outcome{Highest: int(n.Highest), Matched: n.Matched}
		if n.HasLast {
			u.Narrowed.Last = []narrow.Last{{Function: n.Function, Symbol: n.Symbol, Source: n.Source, Changed: n.Changed}}
		}
	}
	return u
}

func decodeGap(stored *record.Gap, p *plan.Plan) report.Gap {
	gap := report.Gap{Label: stored.Label, Missed: int(stored.Missed), Example: stored.Example}
	for _, i := range stored.Steps {
		gap.Steps = append(gap.Steps, p.Steps[i])
	}
	return gap
}

// gaveUp reports whether a pass failed on some of a unit. Another compile of it may fare better.
func gaveUp(r *record.Results) bool {
	return slices.ContainsFunc(r.GetSteps(), func(step *record.Step) bool { return step.Skipped > 0 })
}
