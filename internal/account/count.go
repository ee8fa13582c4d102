package account

// Which of the records count.

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

type name struct{ path, member string }

// A slot is what the records of one object have in common from build to build.
type slot struct{ output, source string }

// directEntries are the current records of the files that were looked at.
type directEntries map[slot]*entry

func (s *settlement) slotOf(e *entry) slot { return slot{e.record.Output, s.source(e)} }

// isStale reports whether a record from an earlier run is for other sources than there are now.
func (s *settlement) isStale(e *entry) bool { return !e.made && s.changeOf(e).tracked != "" }

func (s *settlement) countSightings() {
	s.direct = directEntries{}
	var counting []*sighting
	for _, seen := range s.seen {
		// What went into a link that is gone counts only if it is still there itself.
		if seen.link != nil && (!object.Present(seen.file) || isProbePlace(seen.file.Name.Path) || s.isForeign(seen) && seen.entry == nil) {
			continue
		}
		counting = append(counting, seen)
		// Only the file at a record's own place says which version is current.
		if e := seen.entry; e != nil && !s.isStale(e) && seen.file.Name.Member == "" && seen.file.Name.Path == e.record.Output {
			s.direct[s.slotOf(e)] = e
		}
	}
	for _, seen := range counting {
		e, elsewhere := seen.entry, func(e *entry) bool { return seen.file.Name.Member != "" || seen.file.Name.Path != e.record.Output }
		switch old := cmp.Or(e, seen.stale); {
		case old != nil && elsewhere(old) && s.successor(old) != nil && (seen.link == nil || e != nil && !s.isStale(e)):
			// An archive or a copy still has the version before.
		case e != nil && !s.isStale(e):
			s.count(e)
		case e != nil && seen.link == nil && seen.file.Name.Member == "" && e.change.sourceGone:
			s.leftOut = append(s.leftOut, seen.file.Name.Path)
		case e != nil:
			s.addUnseen(s.staleAs(e, seen.file.Name))
		case seen.unseen != nil && !s.isSavedTemporary(seen):
			s.addUnseen(seen.unseen)
		}
	}
}

// successor returns the record that has replaced one, if any. Variants stand side by side.
func (s *settlement) successor(e *entry) *entry {
	newer := s.direct[s.slotOf(e)]
	if newer == nil || newer == e {
		return nil
	}
	unit, newerUnit := e.record.GetUnit(), newer.record.GetUnit()
	switch {
	case unit == nil && (e.record.GetLink().GetKind() == record.Kind_COMBINED || e.made), unit != nil && unit.Results.Partition:
		return nil // its own parts decide
	case unit == nil || newerUnit == nil, !e.made && (s.changeOf(e).any != "" || !unit.Variant && !newerUnit.Variant):
		return newer
	}
	if stored := s.records.Get(newer.id); !newerUnit.Variant && stored.GetUnit() != nil { // this run has made only one of them
		newerUnit.Variant, stored.GetUnit().Variant = true, true
		s.put(newer.id, stored, nil)
	}
	return nil
}

// isSavedTemporary reports whether a file is the assembly that -save-temps leaves beside an object.
func (s *settlement) isSavedTemporary(seen *sighting) bool {
	if seen.file.Shape.GetKind() != record.Kind_ASSEMBLY {
		return false
	}
	if s.objects == nil {
		s.objects = map[string]bool{}
		for _, e := range s.known() {
			s.objects[e.file.Name.Path] = true
		}
	}
	stem := seen.file.Name.Path[:len(seen.file.Name.Path)-len("s")]
	return s.objects[stem+"o"]
}

func (s *settlement) staleAs(e *entry, as *record.Name) *record.Unseen {
	return &record.Unseen{Name: as, Source: s.source(e), Cause: record.Unseen_STALE, Changed: e.change.tracked}
}

func (s *settlement) addUnseen(unseen *record.Unseen) {
	if key := (name{unseen.Name.Path, unseen.Name.Member}); s.unseen[key] == nil {
		s.unseen[key] = unseen
	}
}

// count takes a record into the results, and for a link all that went into it.
func (s *settlement) count(e *entry) {
	if e.counted {
		return
	}
	e.counted = true
	link := e.record.GetLink()
	for _, unseen := range link.GetUnseen() {
		s.addUnseen(unseen)
	}
	for _, part := range link.GetParts() {
		if p := s.currentPart(e, part); p != nil {
			e.parts = append(e.parts, p)
			s.count(p)
		}
	}
	if link != nil && (link.Kind != record.Kind_COMBINED || link.Lto == record.LTO_HOOKED) {
		s.markLinked(link, link.Lto)
	}
}

// currentPart returns the record that stands for a part of a link. An earlier link may be
// older than its objects, as after 'make a.o', and then the objects decide.
func (s *settlement) currentPart(whole *entry, part *record.Part) *entry {
	p := s.load(part.Id)
	if p == nil {
		s.addUnseen(&record.Unseen{Name: whole.name(), Cause: record.Unseen_LINKED})
		return nil
	}
	switch newer := s.successor(p); {
	case newer != nil && (!whole.made || !s.isStale(p)):
		return newer
	case s.isStale(p) && p.record.Output == whole.record.Output: // it was compiled straight into the program
		s.addUnseen(s.staleAs(p, whole.name()))
	case s.isStale(p):
		s.addUnseen(s.staleAs(p, part.Name))
	default:
		return p
	}
	return nil
}

func (e *entry) name() *record.Name {
	if e.file != nil {
		return e.file.Name
	}
	return &record.Name{Path: e.record.Output}
}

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
	fat := e.record.GetUnit().GetResults().GetFat()
	return len(deferred(e)) > 0 && !e.linkedBy[record.LTO_HOOKED] && !(fat && e.linkedBy[record.LTO_NO_LTO] && !e.linkedBy[record.LTO_UNHOOKED])
}
