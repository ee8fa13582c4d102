package account

// Which record describes a file. In doubt, none does.

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// identifyAll goes from the surest evidence to the weakest, since a copy is known only by its original.
func (s *settlement) identifyAll(all []*sighting) {
	findTwins(all)
	for _, step := range []func(*sighting){s.identifyItself, s.identifyMovedHit, s.identifyCopy, s.identifyByCode(), s.identifyBySymbols()} {
		for _, seen := range all {
			if seen.entry == nil && !s.isUnhooked(seen.file) {
				step(seen)
				s.note(seen)
			}
		}
	}
	for _, seen := range all {
		if seen.entry == nil && seen.unseen == nil {
			seen.unseen = s.whyUnseen(seen.file)
		}
	}
}

// isUnhooked reports whether --strict has seen a compiler write the file, and no hooked one has since.
func (s *settlement) isUnhooked(file *record.File) bool {
	return file.Name.Member == "" && s.unhooked[file.Name.Path] && s.asOutput(file) == nil
}

// note has later runs know a file that has been recognized.
func (s *settlement) note(seen *sighting) {
	e, file := seen.entry, seen.file
	if e == nil {
		return
	}
	seen.unseen = nil
	lies := file.Name.Member == "" && (seen.link == nil || object.Present(file))
	if lies && (e.file == nil || e.file.Name.Member != "" || file.Name.Path == e.record.Output) || e.file == nil && seen.link == nil {
		e.file = file
	}
	if seen.indexed {
		return
	}
	// A member's bytes may be those of a rewritten object that is gone.
	if lies || file.Name.Member != "" && file.Sum != e.record.Sum {
		s.index(file, e.id)
	}
}

// identifyItself knows a file that is a record's own output.
func (s *settlement) identifyItself(seen *sighting) {
	file := seen.file
	if made := s.asOutput(file); made != nil {
		seen.entry, seen.indexed = made.entry, made.compile != nil && made.file.Entry(0) == file.Entry(0)
		return
	}
	if file.Name.Member != "" {
		return
	}
	if seen.entry = s.byIdentity(file); seen.entry != nil {
		seen.indexed = true
		for _, hit := range s.hits[file.Name.Path] { // ccache has made a hard link
			hit.placed = true
		}
		return
	}
	for _, hit := range slices.Backward(s.hits[file.Name.Path]) {
		if s.identifyHit(seen, hit); seen.entry != nil {
			return
		}
	}
	if seen.entry = s.asOrphan(seen); seen.entry != nil {
		return
	}
	s.choose(seen, s.candidates(file, func(e record.Entry) bool { return e.Became(file) }))
}

// byIdentity is safe for concurrent use.
func (s *settlement) byIdentity(file *record.File) *entry {
	stored := s.stored(file)
	if i := slices.IndexFunc(stored, file.Entry(0).Is); i >= 0 {
		return s.load(stored[i].ID)
	}
	return nil
}

// candidates lists the stored records of a file's bytes, the newest first.
func (s *settlement) candidates(file *record.File, wanted func(record.Entry) bool) (found []*entry) {
	taken := map[uint64]bool{}
	for _, stored := range s.stored(file) {
		if !taken[stored.ID] && wanted(stored) {
			if taken[stored.ID] = true; s.load(stored.ID) != nil {
				found = append(found, s.load(stored.ID))
			}
		}
	}
	return found
}

// choose takes a record of equal bytes, if it is for the sources as they are now and no other disagrees.
func (s *settlement) choose(seen *sighting, candidates []*entry) {
	var valid []*entry
	for _, e := range candidates {
		if changed := s.changeOf(e).any; changed != "" {
			seen.unseen = cmp.Or(seen.unseen, &record.Unseen{Name: seen.file.Name, Source: s.source(e), Cause: record.Unseen_STALE, Changed: changed})
			seen.stale = cmp.Or(seen.stale, e)
		} else if !gaveUp(e.record.GetUnit().GetResults()) {
			valid = append(valid, e)
		}
	}
	differs := func(e *entry) bool {
		return s.source(e) != s.source(valid[0]) || !proto.Equal(e.record.GetUnit().GetResults(), valid[0].record.GetUnit().GetResults())
	}
	switch {
	case len(valid) == 0:
	case slices.ContainsFunc(valid[1:], differs):
		seen.unseen = &record.Unseen{Name: seen.file.Name, Cause: record.Unseen_AMBIGUOUS}
	default:
		seen.entry = valid[0]
	}
}

// whyUnseen returns nil for a file that holds nothing compiled from C or C++.
func (s *settlement) whyUnseen(file *record.File) *record.Unseen {
	shape := object.ShapeOf(file)
	if shape == nil { // only a file with an index has not been described
		shape = &record.Shape{Kind: record.Kind_OBJECT}
	}
	unseen := &record.Unseen{Name: file.Name, Source: shape.Source}
	_, hit := s.hits[file.Name.Path]
	switch {
	case shape.Kind == record.Kind_OTHER && (!shape.Anonymous || !object.LiesBesideSource(file)):
		return nil
	case shape.Clang:
		unseen.Cause = record.Unseen_CLANG
	case hit:
		unseen.Cause = record.Unseen_CCACHE
	case shape.Kind == record.Kind_COMBINED || shape.Kind == record.Kind_PROGRAM || shape.Kind == record.Kind_SHARED:
		unseen.Cause, unseen.Source = record.Unseen_LINKED, ""
	case file.Modified >= s.began:
		unseen.Cause = record.Unseen_UNHOOKED
	}
	return unseen
}
