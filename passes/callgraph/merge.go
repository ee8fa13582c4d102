package callgraph

// This file finds the definitions that can be one function of the graph.

import (
	"encoding/binary"
	"slices"
)

// classify gives the same number to copies of one function whose callees have the same
// numbers too. So a path from a class can be followed from each of its members,
// and merging them makes up no path or cycle.
//
// It starts with all copies alike, which lets recursive ones merge, and splits classes until they hold.
func classify(definitions []*definition) []int {
	type start struct {
		identity identity
		external bool
		indirect bool
	}
	p := &partition{class: make([]int, len(definitions)), callers: make([][]*definition, len(definitions))}
	classes := map[start]int{}
	for _, d := range definitions {
		key := start{d.identity, d.scope == nil, d.indirect != nil}
		if _, known := classes[key]; !known {
			classes[key], p.sizes = len(p.sizes), append(p.sizes, 0)
		}
		p.class[d.number] = classes[key]
		p.sizes[classes[key]]++
		for _, u := range d.uses {
			for _, t := range u.targets {
				if callers := p.callers[t.number]; len(callers) == 0 || callers[len(callers)-1] != d {
					p.callers[t.number] = append(callers, d)
				}
			}
		}
	}
	for stale := definitions; len(stale) > 0; {
		stale = p.refine(stale)
	}
	return p.class
}

type partition struct {
	class   []int           // by definition
	callers [][]*definition // likewise
	sizes   []int           // by class
}

// refine splits the classes of the definitions whose callees have changed class. It returns
// those for which that is now so: looking at all again would be quadratic in a chain of calls.
func (p *partition) refine(stale []*definition) (next []*definition) {
	groups := p.group(stale)
	// The largest goes last, since it can then keep its class if no other is left in it.
	slices.SortStableFunc(groups, func(a, b []*definition) int { return len(a) - len(b) })
	listed := map[*definition]bool{}
	for _, group := range groups {
		old := p.class[group[0].number]
		if p.sizes[old] == len(group) {
			continue
		}
		p.sizes[old] -= len(group)
		for _, d := range group {
			p.class[d.number] = len(p.sizes)
			for _, caller := range p.callers[d.number] {
				if !listed[caller] {
					listed[caller], next = true, append(next, caller)
				}
			}
		}
		p.sizes = append(p.sizes, len(group))
	}
	return next
}

// group sorts definitions by their class and those of their callees.
func (p *partition) group(definitions []*definition) (groups [][]*definition) {
	index := map[string]int{}
	for _, d := range definitions {
		if p.sizes[p.class[d.number]] == 1 {
			continue
		}
		var callees []int
		for _, u := range d.uses {
			for _, t := range u.targets {
				callees = append(callees, p.class[t.number])
			}
		}
		key := keyOf(append(asSet(callees), p.class[d.number]))
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], d)
	}
	return groups
}

// keyOf makes numbers fit for the key of a map.
func keyOf(numbers []int) string {
	var key []byte
	for _, n := range numbers {
		key = binary.AppendVarint(key, int64(n))
	}
	return string(key)
}
