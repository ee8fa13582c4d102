package account

// A unit's results, to and from the form in which they are stored.

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// encode leaves out retries, and all else that depends on timing, so equal units get equal records.
func encode(unit *report.Unit, sheet *facts.Sheet) *record.Results {
	r := &record.Results{Partition: unit.Partition, LeftToLink: unit.LeftToLink, Fat: unit.Fat, Functions: uint32(unit.Functions)}
	for i, pass := range unit.Passes {
		step := &record.Step{
			Functions: uint32(pass.Functions), Changed: uint32(pass.Changed),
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
		r.Findings = append(r.Findings, encodeFinding(f))
	}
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
func decode(unit *record.Unit, p *plan.Plan, dropped map[uint32]bool, files *finding.Files) *report.Unit {
	r := unit.Results
	u := &report.Unit{Partition: r.Partition, LeftToLink: r.LeftToLink, Fat: r.Fat, Functions: int(r.Functions), Passes: make([]report.Pass, len(r.Steps))}
	for i, step := range r.Steps {
		if dropped[uint32(i)] {
			continue
		}
		u.Passes[i] = report.Pass{
			Functions: int(step.Functions), Changed: int(step.Changed), Skipped: int(step.Skipped), Excluded: int(step.Excluded),
		}
		for _, counter := range step.Counters {
			u.Passes[i].Count(counter.Name, counter.Value)
		}
	}
	for _, data := range r.Findings {
		if f := decodeFinding(data, p); !dropped[uint32(f.Step)] {
			f.Dir, f.Name = unit.Directory, files.Name(unit.Directory, f.File)
			u.Findings = append(u.Findings, f)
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

func encodeFinding(f *finding.Finding) []byte {
	details, _ := f.Details.MarshalVT()
	data, _ := (&record.Finding{
		Step: uint32(f.Step), Severity: uint32(f.Severity), Message: f.Message, Function: f.Function, Details: details,
		File: f.File, Line: f.Line, Column: f.Column, EndLine: f.EndLine, EndColumn: f.EndColumn,
		LineSum: f.LineSum, ContextSum: f.ContextSum, FixSum: f.FixSum, FixesDiffer: f.FixesDiffer, Ignored: f.Ignored,
		System: f.System, Werror: f.Werror, Quiet: f.Quiet,
	}).MarshalVT()
	return data
}

// decodeFinding expects no error, since a record has a checksum.
func decodeFinding(data []byte, p *plan.Plan) *finding.Finding {
	var r record.Finding
	_ = r.UnmarshalVT(data)
	f := &finding.Finding{
		Pass: p.Steps[r.Step].Info.Name, Step: int32(r.Step), Severity: wire.Finding_Severity(r.Severity), Message: r.Message, Function: r.Function,
		File: r.File, Line: r.Line, Column: r.Column, EndLine: r.EndLine, EndColumn: r.EndColumn,
		LineSum: r.LineSum, ContextSum: r.ContextSum, FixSum: r.FixSum, FixesDiffer: r.FixesDiffer, Ignored: r.Ignored,
		System: r.System, Werror: r.Werror, Quiet: r.Quiet,
	}
	if len(r.Details) > 0 {
		f.Details = &wire.Details{}
		_ = f.Details.UnmarshalVT(r.Details)
	}
	return f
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
