package account

// The objects that ccache has returned.

import (
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// resultOf stands for one of ccache's results in the index.
func resultOf(call gcc.CcacheCall) *record.File {
	return &record.File{Name: &record.Name{}, Sum: xxhash.Sum64String(call.Key)}
}

// A hit is a call that ccache has answered.
type hit struct {
	gcc.CcacheCall
	output  string
	records []uint64 // those of its key, the newest first
	placed  bool     // its object has been found
}

func (s *settlement) takeHits() {
	keys := map[slot]string{}
	for _, call := range s.Ccache {
		h := &hit{CcacheCall: call, output: s.places.Of(call.Dir, call.Object)}
		at := slot{h.output, s.sourcePath(call.Dir, call.Source)}
		if before, known := keys[at]; known && before != call.Key {
			s.variants[at] = true
		}
		if keys[at] = call.Key; call.Hit {
			s.hits[h.output] = append(s.hits[h.output], h)
		}
	}
}

// noteStoredResults notes which record each of ccache's results has.
func (s *settlement) noteStoredResults(compiles []*Compile) {
	type file struct{ output, source string }
	stored := map[file][]gcc.CcacheCall{}
	for _, call := range s.Ccache {
		if at := (file{s.places.Of(call.Dir, call.Object), call.Source}); !call.Hit {
			stored[at] = append(stored[at], call)
		}
	}
	made := map[file][]*Compile{}
	for _, c := range compiles {
		if at := (file{c.output, c.input}); stored[at] != nil {
			made[at] = append(made[at], c)
		}
	}
	for at, calls := range stored {
		for i, c := range made[at] {
			if len(made[at]) == len(calls) && c.id != 0 && !c.keyed { // or else they cannot be paired
				c.keyed = true
				s.index(resultOf(calls[i]), c.id)
			}
		}
	}
}

func (s *settlement) findRecordsOfHits() {
	for _, path := range slices.Sorted(maps.Keys(s.hits)) {
		for _, h := range s.hits[path] {
			for _, keyed := range s.records.Entries(resultOf(h.CcacheCall).Sum) {
				s.hitsOf[keyed.ID], h.records = append(s.hitsOf[keyed.ID], h), append(h.records, keyed.ID)
			}
		}
	}
}

// identifyMovedHit knows an object that the build has moved or archived after a hit.
func (s *settlement) identifyMovedHit(seen *sighting) {
	if len(s.hitsOf) == 0 || seen.file.Changed < s.began {
		return
	}
	for _, stored := range s.stored(seen.file) {
		for _, h := range s.hitsOf[stored.ID] {
			if !h.placed && seen.entry == nil {
				s.identifyHit(seen, h)
			}
		}
	}
}

// identifyHit makes a record for a hit, from that of the compile which ccache
// stored. That may have run in another directory.
func (s *settlement) identifyHit(seen *sighting, hit *hit) {
	found, ambiguous := s.recordOfHit(seen.file, hit)
	if ambiguous {
		seen.unseen = &record.Unseen{Name: seen.file.Name, Cause: record.Unseen_AMBIGUOUS}
	}
	if found == nil {
		return
	}
	unit := found.GetUnit()
	found.Output, unit.Directory, hit.placed = hit.output, hit.Dir, true
	unit.Variant = s.variants[slot{hit.output, s.sourcePath(hit.Dir, hit.Source)}]
	id := idOf(found)
	s.put(id, found, nil)
	if s.entries[id] == nil {
		s.entries[id], unit.Inputs = &entry{id: id, record: found}, nil
		s.hold(unit.Results)
	}
	seen.entry = s.entries[id]
	seen.entry.replayed = true
	s.outputs.bySum[seen.file.Sum] = append(s.outputs.bySum[seen.file.Sum], seen.entry)
}

// recordOfHit goes by ccache's key. A run that was killed has not noted that, and then all records of the bytes must agree.
func (s *settlement) recordOfHit(file *record.File, hit *hit) (found *record.Record, ambiguous bool) {
	untried := map[uint64]bool{}
	for _, stored := range s.stored(file) {
		untried[stored.ID] = true
	}
	try := func(id uint64) *record.Record {
		if !untried[id] {
			return nil
		}
		untried[id] = false
		r := s.records.Get(id)
		unit := r.GetUnit()
		if unit == nil || gaveUp(unit.Results) || s.sourcePath(hit.Dir, unit.Source) != s.sourcePath(hit.Dir, hit.Source) ||
			s.plan.Filters() && facts.Resolve(unit.Directory) != facts.Resolve(hit.Dir) || s.now.compare(hit.Dir, unit.Inputs).any != "" {
			return nil
		}
		return r
	}
	for _, id := range hit.records {
		if r := try(id); r != nil {
			return r, false
		}
	}
	if len(hit.records) > 0 {
		return nil, false
	}
	for _, stored := range s.stored(file) {
		if r := try(stored.ID); r != nil && found == nil {
			found = r
		} else if r != nil && !proto.Equal(found.GetUnit().Results, r.GetUnit().Results) {
			return nil, true
		}
	}
	return found, false
}
