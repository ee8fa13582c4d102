package account

// Which record describes a file. In doubt, none does.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// identifyAll goes from the surest evidence to the weakest, since a copy is known only by its original.
func (s *settlement) identifyAll(all []*sighting) {
	for _, step := range []func(*sighting){s.identifyItself, s.identifyCopy, s.identifyByCode(), s.identifyBySymbols()} {
		for _, seen := range all {
			if seen.entry == nil {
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
	if lies || file.Name.Member != "" && e.made && file.Sum != e.record.Sum {
		s.index(file, e.id)
	}
}

// identifyItself knows a file that is, or stands in the place of, a record's output.
func (s *settlement) identifyItself(seen *sighting) {
	file := seen.file
	if made := s.asOutput(file); made != nil {
		seen.entry, seen.indexed = made.entry, made.compile != nil && made.file.Entry(0) == file.Entry(0)
		return
	}
	if file.Name.Member != "" {
		return
	}
	if seen.entry = s.byIdentity(seen); seen.entry != nil {
		seen.indexed = true
		return
	}
	if hit, found := s.hits[file.Name.Path]; found {
		if s.identifyHit(seen, hit); seen.entry != nil {
			return
		}
	}
	if seen.entry = s.asOrphan(seen); seen.entry != nil {
		return
	}
	place := file.Entry(0).Place
	s.choose(seen, s.candidates(seen, func(e record.Entry) bool { return e.Place == place }))
}

// byIdentity is safe for concurrent use.
func (s *settlement) byIdentity(seen *sighting) *entry {
	if seen.stored == nil {
		seen.stored = s.records.Entries(seen.file.Sum)
	}
	identity := seen.file.Entry(0).Identity
	if i := slices.IndexFunc(seen.stored, func(e record.Entry) bool { return e.Identity == identity }); i >= 0 {
		return s.load(seen.stored[i].ID)
	}
	return nil
}

// candidates lists the stored records of a file's bytes, the newest first.
func (s *settlement) candidates(seen *sighting, wanted func(record.Entry) bool) (found []*entry) {
	for _, stored := range seen.stored {
		if wanted != nil && !wanted(stored) {
			continue
		}
		if e := s.load(stored.ID); e != nil && !slices.Contains(found, e) {
			found = append(found, e)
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

// identifyHit makes a record for an object that ccache has returned, from that of
// the compile which it stored. That may have run in another directory.
func (s *settlement) identifyHit(seen *sighting, hit gcc.CacheHit) {
	var found *record.Record
	tried := map[uint64]bool{}
	for _, stored := range seen.stored {
		if tried[stored.ID] {
			continue
		}
		tried[stored.ID] = true
		r := s.records.Get(stored.ID)
		unit := r.GetUnit()
		if unit == nil || gaveUp(unit.Results) || s.sourcePath(hit.Dir, unit.Source) != s.sourcePath(hit.Dir, hit.Source) ||
			s.plan.Filters() && facts.Resolve(unit.Directory) != facts.Resolve(hit.Dir) || s.now.compare(hit.Dir, unit.Inputs).any != "" {
			continue
		}
		if found != nil && !proto.Equal(found.GetUnit().Results, unit.Results) {
			seen.unseen = &record.Unseen{Name: seen.file.Name, Cause: record.Unseen_AMBIGUOUS}
			return
		}
		found = r
	}
	if found == nil {
		return
	}
	found.Output, found.GetUnit().Directory = seen.file.Name.Path, hit.Dir
	data, _ := found.MarshalVT()
	id := xxhash.Sum64(data)
	s.put(id, found, nil)
	if s.entries[id] == nil {
		s.entries[id] = &entry{id: id, record: found}
		found.GetUnit().Inputs = nil
		s.hold(found.GetUnit().Results)
	}
	seen.entry = s.entries[id]
	seen.entry.replayed = true
	s.outputs.bySum[seen.file.Sum] = append(s.outputs.bySum[seen.file.Sum], seen.entry)
}

// mayBeCopy reports whether a file can stand for an object elsewhere. An older
// one that no run has noted could as well be from a compile of its own.
func (s *settlement) mayBeCopy(seen *sighting) bool {
	_, hit := s.hits[seen.file.Name.Path]
	return seen.file.Name.Member != "" || seen.file.Changed >= s.began && !hit
}

// identifyCopy knows a member of an archive, or a copy, by its bytes.
func (s *settlement) identifyCopy(seen *sighting) {
	if !s.mayBeCopy(seen) {
		return
	}
	if seen.stored == nil {
		seen.stored = s.records.Entries(seen.file.Sum)
	}
	s.chooseOriginal(seen, slices.Concat(s.outputs.bySum[seen.file.Sum], s.candidates(seen, nil)))
	if seen.entry == nil && seen.file.Name.Member != "" {
		seen.entry = s.asOrphan(seen)
	}
}

// chooseOriginal prefers records whose outputs are still there, and then those nearest to the copy.
func (s *settlement) chooseOriginal(seen *sighting, candidates []*entry) {
	candidates = slices.DeleteFunc(candidates, func(e *entry) bool { return s.hasRival(e, seen.file) })
	rank := func(e *entry) int {
		rank := 4 * nearness(e.record.Output, seen)
		if filepath.Base(e.record.Output) == seen.file.Name.Member {
			rank += 2
		}
		if e.file != nil || e.made {
			rank++
		}
		if s.changeOf(e).any != "" && !e.made {
			return -1
		}
		return rank
	}
	if len(candidates) > 1 {
		best := rank(slices.MaxFunc(candidates, func(a, b *entry) int { return rank(a) - rank(b) }))
		candidates = slices.DeleteFunc(candidates, func(e *entry) bool { return rank(e) < best })
		slices.SortStableFunc(candidates, func(a, b *entry) int { return cmp.Compare(a.record.Output, b.record.Output) })
	}
	// Where the original is in the results anyway, a copy adds nothing that could be wrong.
	if len(candidates) > 0 && !slices.ContainsFunc(candidates, func(e *entry) bool { return e.file == nil && !e.made }) &&
		(s.changeOf(candidates[0]).any == "" || candidates[0].made && seen.file.Sum == candidates[0].record.Sum && seen.file.Name.Member != "") {
		seen.entry = candidates[0]
		return
	}
	s.choose(seen, candidates)
}

// hasRival reports whether a source of the same name lies nearer to a file than
// the record's does. The file may then have been compiled from that one.
func (s *settlement) hasRival(e *entry, file *record.File) bool {
	source := s.source(e)
	if !filepath.IsAbs(source) {
		return false
	}
	own, _ := os.Stat(source)
	isRival := func(path string) bool {
		other, err := os.Stat(path)
		return err == nil && (own == nil || !os.SameFile(own, other))
	}
	common := commonDirectory(source, file.Name.Path)
	for dir := filepath.Dir(file.Name.Path); len(dir) > len(common); dir = filepath.Dir(dir) {
		for tail := source[len(common):]; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
			if isRival(filepath.Join(dir, tail)) {
				return true
			}
		}
	}
	// A build directory repeats the directories of the sources.
	for tail := filepath.Dir(file.Name.Path)[len(common):]; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		if isRival(filepath.Join(common, tail, filepath.Base(source))) {
			return true
		}
	}
	return false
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
	case shape.Kind == record.Kind_OTHER:
		return nil
	case shape.Clang:
		unseen.Cause = record.Unseen_CLANG
	case hit:
		unseen.Cause = record.Unseen_CCACHE
	case shape.Kind != record.Kind_OBJECT && shape.Kind != record.Kind_ASSEMBLY:
		unseen.Cause, unseen.Source = record.Unseen_LINKED, ""
	case file.Modified >= s.began:
		unseen.Cause = record.Unseen_UNHOOKED
	}
	return unseen
}
