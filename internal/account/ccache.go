package account

// The objects that ccache has returned.

import (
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

// takeCcacheCalls notes the hits, and which record each stored result has.
func (s *settlement) takeCcacheCalls(compiles []*Compile) {
	stored := map[string]gcc.CcacheCall{}
	for _, call := range s.Ccache {
		if path := s.places.Of(call.Dir, call.Object); call.Hit {
			s.hits[path] = call
		} else {
			stored[path] = call
		}
	}
	for _, c := range slices.Backward(compiles) {
		if call, found := stored[c.output]; found && c.id != 0 && call.Source == c.input {
			s.index(resultOf(call), c.id)
		}
		delete(stored, c.output)
	}
}

// identifyHit makes a record for a hit, from that of the compile which ccache
// stored. That may have run in another directory.
func (s *settlement) identifyHit(seen *sighting, hit gcc.CcacheCall) {
	found, ambiguous := s.recordOfHit(seen.file, hit)
	if ambiguous {
		seen.unseen = &record.Unseen{Name: seen.file.Name, Cause: record.Unseen_AMBIGUOUS}
	}
	if found == nil {
		return
	}
	unit := found.GetUnit()
	found.Output, unit.Directory = seen.file.Name.Path, hit.Dir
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
func (s *settlement) recordOfHit(file *record.File, hit gcc.CcacheCall) (found *record.Record, ambiguous bool) {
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
	for _, keyed := range s.records.Entries(resultOf(hit).Sum) {
		if r := try(keyed.ID); r != nil {
			return r, false
		}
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
