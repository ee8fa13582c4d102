// Package facts keeps what passes emit for their whole-build steps, until the build ends.
package facts

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// Limit is the most bytes of facts for one use of a pass. They must fit in one message.
const Limit = 128 << 20

// overhead is what keeping a fact or a unit costs beyond its bytes, so that empty ones count too.
const overhead = 32

// A boundedList holds items until their size passes the limit. From then on it only counts.
type boundedList[T any] struct {
	items []T
	size  int64
}

func (l *boundedList[T]) add(item T, size int64) {
	if l.size += size; l.size > Limit {
		l.items = nil
	} else {
		l.items = append(l.items, item)
	}
}

func listOf[T any](lists *map[int]*boundedList[T], step int) *boundedList[T] {
	if *lists == nil {
		*lists = map[int]*boundedList[T]{}
	}
	if (*lists)[step] == nil {
		(*lists)[step] = &boundedList[T]{}
	}
	return (*lists)[step]
}

// A Sheet holds the facts of a unit that has not finished. Its zero value is empty.
type Sheet struct {
	steps map[int]*boundedList[emission]
}

type emission struct {
	function uint32
	facts    [][]byte
}

// Add notes the facts of one accepted reply.
func (s *Sheet) Add(step int, function uint32, facts [][]byte) {
	var size int64
	for _, fact := range facts {
		size += int64(len(fact)) + overhead
	}
	if size > 0 {
		listOf(&s.steps, step).add(emission{function, facts}, size)
	}
}

// A Store holds the facts of a build. Its zero value is empty, and it is safe for concurrent use.
type Store struct {
	mu                sync.Mutex
	steps             map[int]*boundedList[*wire.UnitFacts]
	started, finished int
}

// Expect notes that a unit has started.
func (s *Store) Expect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started++
}

// Commit takes the facts of a unit that has finished.
func (s *Store) Commit(source, directory []byte, sheet *Sheet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished++
	for step, emitted := range sheet.steps {
		unit := &wire.UnitFacts{Source: bytes.Clone(source), Directory: bytes.Clone(directory)}
		// Snapshots that follow a patch arrive in an order that depends on timing.
		slices.SortStableFunc(emitted.items, func(a, b emission) int { return cmp.Compare(a.function, b.function) })
		for _, e := range emitted.items {
			unit.Facts = append(unit.Facts, e.facts...)
		}
		listOf(&s.steps, step).add(unit, emitted.size+int64(len(unit.Source)+len(unit.Directory)+overhead))
	}
	sheet.steps = nil
}

// Units counts those that have finished, and those that only started.
func (s *Store) Units() (finished, unfinished int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.finished, s.started - s.finished
}

// Take removes and returns a step's facts, in an order that depends only on their contents.
func (s *Store) Take(step int) ([]*wire.UnitFacts, error) {
	s.mu.Lock()
	all := listOf(&s.steps, step)
	delete(s.steps, step)
	s.mu.Unlock()
	if all.size > Limit {
		return nil, fmt.Errorf("its facts take %d MiB, and the limit is %d MiB", (all.size+1<<20-1)>>20, Limit>>20)
	}
	for _, unit := range all.items {
		unit.Directory = []byte(Resolve(string(unit.Directory)))
	}
	slices.SortFunc(all.items, func(a, b *wire.UnitFacts) int {
		if order := cmp.Or(bytes.Compare(a.Directory, b.Directory), bytes.Compare(a.Source, b.Source)); order != 0 {
			return order
		}
		return slices.CompareFunc(a.Facts, b.Facts, bytes.Compare)
	})
	return all.items, nil
}

// Resolve follows the links in a path, if it exists. A shell and make may spell
// one directory in two ways.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
