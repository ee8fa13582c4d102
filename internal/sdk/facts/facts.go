// Package facts keeps what passes emit for their whole-build steps, until the unit ends.
package facts

import (
	"cmp"
	"path/filepath"
	"slices"
)

// Limit is the most bytes of facts for one use of a pass. They must fit in one message.
const Limit = 128 << 20

// Overhead is what keeping a fact or a unit costs beyond its bytes, so that empty ones count too.
const Overhead = 32

// A Sheet holds the facts of a unit that has not finished. Its zero value is empty.
type Sheet struct {
	steps map[int]*emissions
}

// emissions holds facts until their size passes the limit. From then on it only counts.
type emissions struct {
	items []emission
	size  int64
}

type emission struct {
	function uint32
	facts    [][]byte
}

// Add notes the facts of one accepted reply.
func (s *Sheet) Add(step int, function uint32, facts [][]byte) {
	if len(facts) == 0 {
		return
	}
	if s.steps == nil {
		s.steps = map[int]*emissions{}
	}
	if s.steps[step] == nil {
		s.steps[step] = &emissions{}
	}
	emitted := s.steps[step]
	for _, fact := range facts {
		emitted.size += int64(len(fact)) + Overhead
	}
	if emitted.items = append(emitted.items, emission{function, facts}); emitted.size > Limit {
		emitted.items = nil
	}
}

// Take removes and returns a step's facts, by function. Past the limit it has only their size.
func (s *Sheet) Take(step int) (facts [][]byte, size int64) {
	emitted := s.steps[step]
	if emitted == nil {
		return nil, 0
	}
	delete(s.steps, step)
	// Snapshots that follow a patch arrive in an order that depends on timing.
	slices.SortStableFunc(emitted.items, func(a, b emission) int { return cmp.Compare(a.function, b.function) })
	for _, e := range emitted.items {
		facts = append(facts, e.facts...)
	}
	return facts, emitted.size
}

// Resolve follows the links in a path, if it exists. A shell and make may spell
// one directory in two ways.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
