package account

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
)

// An Account is the units of a build, and what is missing from them.
type Account struct {
	report.Account
	// Warnings each mean that the results are not complete. Notes do not.
	Warnings, Notes []string
	// Partial says that nothing shows the units to be all of the build's.
	Partial bool
	// Unreadable says that a file or a directory could not be looked at.
	Unreadable bool
	// Fails is set for a check in which a compiler has failed, also on a finding, or no unit has results.
	Fails bool
	// Printed are the findings that the units' compilers, or ccache, have printed in this run. Sums completes it.
	Printed map[finding.Key]bool

	plan     *plan.Plan
	units    []*entry // with the partitions of links
	failed   []*entry // that ran to their end
	programs []*entry
	owed     map[int]bool // by step
}

func byOutput(a, b *entry) int {
	return cmp.Or(cmp.Compare(a.record.Output, b.record.Output),
		cmp.Compare(a.record.GetUnit().GetSource(), b.record.GetUnit().GetSource()), cmp.Compare(a.id, b.id))
}

func (s *settlement) account(probes, failed []*Compile) *Account {
	a := &Account{plan: s.plan, owed: map[int]bool{}, units: s.unrecorded, Unreadable: len(s.errs) > 0}
	a.Scope, a.UnitList, a.Probes = report.ScopeRun, []report.Listed{}, []report.Listed{}
	for e := range maps.Values(s.entries) {
		switch {
		case e == nil || !e.counted:
		case e.record.GetUnit() != nil:
			a.units = append(a.units, e)
		case e.record.GetLink().GetKind() != record.Kind_COMBINED:
			a.programs = append(a.programs, e)
		}
	}
	slices.SortStableFunc(a.units, byOutput)
	slices.SortFunc(a.programs, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.name().Path, b.name().Path), byOutput(a, b)) })
	var owed []*entry
	earlier := false
	for _, e := range a.units {
		earlier = earlier || !e.made && !e.replayed
		if e.record.GetUnit().Results.Partition {
			continue
		}
		listed := report.Listed{Source: s.show(s.source(e)), Output: s.showName(e.name()), State: report.Reused, Owed: isOwed(e) && !s.Prebuilt.Match(e.name().Path)}
		if e.made {
			listed.State = report.Compiled
		}
		if a.UnitList = append(a.UnitList, listed); listed.Owed {
			owed = append(owed, e)
		}
	}
	a.Printed = s.printed(probes)
	for _, c := range failed {
		if a.UnitList = append(a.UnitList, s.list(c, report.Failed)); c.finished.Load() {
			for _, step := range c.results.Steps {
				step.Facts, step.FactsSize = nil, 0
			}
			a.failed = append(a.failed, &entry{record: c.record(), made: true, failed: c.failed})
		}
	}
	for _, c := range probes {
		state := report.Compiled
		if !c.finished.Load() {
			state = report.Failed
		}
		a.Probes = append(a.Probes, s.list(c, state))
	}
	for _, hits := range s.hits {
		for _, h := range hits {
			if !h.placed && s.unseen[name{h.output, ""}] == nil {
				a.Probes = append(a.Probes, report.Listed{Source: s.show(s.sourcePath(h.Dir, h.Source)), Output: s.show(h.output), State: report.Reused})
			}
		}
	}
	if len(s.Trees) > 0 {
		a.Scope = report.ScopeTree
	} else {
		a.Partial = len(a.UnitList) > 0 && (len(a.programs) == 0 || earlier)
	}
	s.tellUnhooked(a)
	s.tellUnseen(a)
	s.tellOwed(a, owed)
	s.tellFailed(a, failed)
	s.tellOthers(a, probes)
	for _, list := range [][]report.Listed{a.UnitList, a.Probes} {
		slices.SortFunc(list, compareListed)
	}
	return a
}

func compareListed(a, b report.Listed) int {
	return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Output, b.Output), cmp.Compare(a.State, b.State), cmp.Compare(a.Cause, b.Cause))
}

func (s *settlement) list(c *Compile, state string) report.Listed {
	return report.Listed{Source: s.show(s.sourcePath(c.directory, c.source)), Output: s.show(c.output), State: state}
}

// printed leaves out probes, since a build hides what those print.
func (s *settlement) printed(probes []*Compile) map[finding.Key]bool {
	for _, c := range probes {
		if c.finished.Load() {
			c.printed = nil
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	printed := map[finding.Key]bool{}
	for _, c := range s.compiles {
		for i := 0; c.finished.Load() && i < len(c.printed); i++ {
			printed[c.printed[i]] = true
		}
	}
	return printed
}

// Sums yields the results of each unit, and of each partition of an LTO link.
func (a *Account) Sums(files *finding.Files, policy *finding.Policy) iter.Seq[*report.Unit] {
	return func(yield func(*report.Unit) bool) {
		for _, e := range slices.Concat(a.units, a.failed) {
			unit := decode(e.record.GetUnit(), a.plan, dropped(e), files)
			for _, f := range unit.Findings {
				if f.Earlier, f.Reused = !e.made, !e.made && !e.replayed; e.replayed && f.IsCached(e.record.GetUnit().Source, policy) && !f.Quiet && !f.System {
					a.Printed[f.Key()] = true
				}
			}
			if unit.Failed = e.failed; !yield(unit) {
				return
			}
		}
	}
}

// Empty reports whether no unit has come to an output.
func (a *Account) Empty() bool { return len(a.units) == 0 }

// OnlyProbes reports whether the command has run probes, and its trees have nothing yet, as after ./configure.
func (a *Account) OnlyProbes() bool {
	return a.Scope == report.ScopeTree && len(a.UnitList) == 0 && len(a.Probes) > 0
}

// Owes reports whether units have left a step to an LTO link that has not come.
func (a *Account) Owes(step *plan.Step) bool { return a.owed[step.Index] }
