package account

// Which of the records count.

import (
	"cmp"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

type name struct{ path, member string }

// A slot is what the records of one object have in common from build to build.
type slot struct{ output, source string }

func (s *settlement) slotOf(e *entry) slot { return slot{e.record.Output, s.source(e)} }

// isStale reports whether a record from an earlier run is for other sources than there are now.
func (s *settlement) isStale(e *entry) bool { return !e.made && s.changeOf(e).tracked != "" }

func (s *settlement) countSightings() {
	s.direct = map[slot]*entry{}
	var counting []*sighting
	for _, seen := range s.seen {
		if seen.link != nil && (isProbePlace(seen.file.Name.Path) || seen.entry == nil && s.isForeign(seen)) {
			continue
		}
		// An input that is gone counts only with its link, but it is never gone unseen.
		if seen.link != nil && !object.Present(seen.file) && (seen.entry != nil || seen.link.isProbe()) {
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
			s.passOver(old, seen.file.Name)
		case e != nil && !s.isStale(e):
			s.count(e)
		case e != nil && seen.link == nil && seen.file.Name.Member == "" && e.change.sourceGone && s.load(e.record.GetUnit().Run) != nil:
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
	case unit == nil && (e.record.GetLink().GetKind() == record.Kind_COMBINED || e.made), unit.GetResults().GetPartition():
		return nil // its own parts decide
	case unit == nil || newerUnit == nil || unit.Options == newerUnit.Options && !e.made:
		return newer
	case !e.made && !e.replayed && (s.changeOf(e).any != "" || !unit.Variant && !newerUnit.Variant):
		return newer
	}
	if stored := s.records.Get(newer.id); !newerUnit.Variant && stored.GetUnit() != nil { // this run has made only one of them
		newerUnit.Variant, stored.GetUnit().Variant = true, true
		s.put(newer.id, stored, nil)
	}
	return nil
}

// passOver leaves out an object's earlier version, which an archive, a copy or a program
// still holds. If only its flags differ, the build may want it all the same.
func (s *settlement) passOver(old *entry, holder *record.Name) {
	if unit := old.record.GetUnit(); unit != nil && s.changeOf(old).any == "" && unit.Options != s.successor(old).record.GetUnit().GetOptions() {
		s.addUnseen(&record.Unseen{Name: holder, Source: s.source(old), Cause: record.Unseen_STALE, Changed: old.record.Output})
	}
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
		s.passOver(p, whole.name())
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
