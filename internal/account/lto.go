package account

// The positions that units leave to an LTO link.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// markLinked notes how the very objects of a link have become code.
func (s *settlement) markLinked(link *record.Link, lto record.LTO) {
	for _, part := range link.Parts {
		p := s.load(part.Id)
		if p == nil {
			continue
		}
		if inner := p.record.GetLink(); inner != nil && inner.Kind == record.Kind_COMBINED && inner.Lto != record.LTO_HOOKED {
			s.markLinked(inner, lto)
		}
		p.linkedBy[lto] = true
	}
}

// countPartitions takes those of links that are gone, or that failed, if they have run passes on objects that count.
func (s *settlement) countPartitions(compiles []*Compile) {
	final := map[string]*linkRun{}
	for _, l := range s.links {
		final[l.entry.record.Output] = l
	}
	for _, l := range s.links {
		link := l.entry.record.GetLink()
		owed := func(input *sighting) bool {
			return input.entry != nil && input.entry.counted && !input.entry.linkedBy[record.LTO_HOOKED] && len(deferred(input.entry)) > 0
		}
		if !l.entry.counted && final[l.entry.record.Output] == l && link.Kind != record.Kind_COMBINED && slices.ContainsFunc(l.inputs, owed) {
			s.markLinked(link, link.Lto)
			for _, c := range l.partitions {
				s.count(s.entries[c.id])
			}
		}
	}
	for _, c := range compiles {
		if c.partition && c.id == 0 && (c.link == "" || s.Failed || c.failed) {
			s.countAnyway(c)
		}
	}
}

// deferred lists the positions and hooks that a unit has left to an LTO link.
func deferred(e *entry) []*record.Gap {
	return slices.DeleteFunc(slices.Clone(e.record.GetUnit().GetResults().GetGaps()), func(gap *record.Gap) bool { return !gap.Deferred })
}

// isOwed reports whether a unit's code has yet to meet a pass in an LTO link, or has been linked without.
func isOwed(e *entry) bool {
	ran := e.linkedBy[record.LTO_HOOKED] || e.linkedBy[record.LTO_NO_LTO] && e.record.GetUnit().GetResults().GetFat()
	return len(deferred(e)) > 0 && (!ran || e.linkedBy[record.LTO_UNHOOKED])
}

// dropped lists the steps whose results in a fat object are for code that an LTO link has replaced.
func dropped(e *entry) map[uint32]bool {
	if !e.linkedBy[record.LTO_HOOKED] || e.linkedBy[record.LTO_NO_LTO] || !e.record.GetUnit().Results.Fat {
		return nil
	}
	steps := map[uint32]bool{}
	for _, gap := range deferred(e) {
		for _, step := range gap.Steps {
			steps[step] = true
		}
	}
	return steps
}
