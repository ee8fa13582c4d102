package callgraph

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

// findCycles finds those that some image has. A unit that is in several programs
// can join their calls into a ring that none of them has.
func (g *graph) findCycles() {
	for _, ring := range components(g.functions, func(f *function) []*call { return f.calls }) {
		g.cycles = append(g.cycles, ring.byImage()...)
	}
	slices.SortFunc(g.cycles, func(a, b *cycle) int { return slices.CompareFunc(a.Functions, b.Functions, byNumber) })
}

func byNumber(a, b ref) int { return a.number - b.number }

// components finds the cycles that the starts reach.
func components(starts []*function, callsOf func(*function) []*call) (found []*cycle) {
	callees := func(f *function) (list []*function) {
		for _, c := range callsOf(f) {
			list = append(list, c.Callee.function)
		}
		return list
	}
	for _, functions := range analysis.Components(starts, callees) {
		if f := functions[0]; len(functions) == 1 && !slices.ContainsFunc(callsOf(f), func(c *call) bool { return c.Callee.function == f }) {
			continue
		}
		members := make([]ref, len(functions))
		for n, f := range functions {
			members[n] = ref{f}
		}
		found = append(found, newCycle(members, callsOf))
	}
	return found
}

func newCycle(members []ref, callsOf func(*function) []*call) *cycle {
	c := &cycle{Functions: slices.SortedFunc(slices.Values(members), byNumber), AcrossFiles: true, calls: map[*function][]*call{}}
	bodies := map[int]int{}
	for _, f := range members {
		c.calls[f.function] = nil
		for _, u := range f.units {
			if bodies[u]++; bodies[u] == len(members) {
				c.AcrossFiles = false
			}
		}
	}
	for _, f := range members {
		c.calls[f.function] = slices.DeleteFunc(slices.Clone(callsOf(f.function)), func(out *call) bool { return !c.has(out.Callee) })
	}
	return c
}

func (c *cycle) has(f ref) bool {
	_, found := c.calls[f.function]
	return found
}

// byImage returns the cycles that single images have within a ring of all their calls.
func (c *cycle) byImage() []*cycle {
	var members []*function
	always := map[*function][]*call{}
	only := map[image]map[*function][]*call{} // the other calls
	keys := map[image][]int{}                 // alike for images that make the same ones
	for _, f := range c.Functions {
		members = append(members, f.function)
		for n, out := range c.calls[f.function] {
			if out.images == nil {
				always[f.function] = append(always[f.function], out)
			}
			for _, in := range out.images {
				if only[in] == nil {
					only[in] = map[*function][]*call{}
				}
				only[in][f.function], keys[in] = append(only[in][f.function], out), append(keys[in], f.number, n)
			}
		}
	}
	found := components(members, func(f *function) []*call { return always[f] })
	tried := map[string]bool{}
	for _, in := range slices.Sorted(maps.Keys(only)) {
		if key := keyOf(keys[in]); !tried[key] {
			tried[key] = true
			starts := slices.SortedFunc(maps.Keys(only[in]), func(a, b *function) int { return a.number - b.number })
			found = append(found, components(starts, func(f *function) []*call { return slices.Concat(always[f], only[in][f]) })...)
		}
	}
	for _, each := range found {
		for _, calls := range each.calls {
			for _, out := range calls {
				out.inCycle = true
			}
		}
	}
	return largest(found)
}

// largest drops each cycle that is part of another.
func largest(cycles []*cycle) (kept []*cycle) {
	slices.SortStableFunc(cycles, func(a, b *cycle) int { return len(b.Functions) - len(a.Functions) })
	around := map[ref][]*cycle{}
	for _, c := range cycles {
		rarest := slices.MinFunc(c.Functions, func(a, b ref) int { return cmp.Compare(len(around[a]), len(around[b])) })
		if slices.ContainsFunc(around[rarest], c.isPartOf) {
			continue
		}
		kept = append(kept, c)
		for _, f := range c.Functions {
			around[f] = append(around[f], c)
		}
	}
	return kept
}

func (c *cycle) isPartOf(other *cycle) bool {
	return !slices.ContainsFunc(c.Functions, func(f ref) bool { return !other.has(f) })
}

// trimCycles keeps the cycles from naming functions that have left the graph.
func (g *graph) trimCycles() {
	isGone := func(f ref) bool {
		_, found := slices.BinarySearchFunc(g.functions, f, func(a *function, b ref) int { return a.number - b.number })
		return !found
	}
	for _, c := range g.cycles {
		c.Functions = slices.DeleteFunc(c.Functions, isGone)
	}
	g.cycles = slices.DeleteFunc(g.cycles, func(c *cycle) bool { return len(c.Functions) == 0 })
}
