package callgraph

// This file makes the graph from the definitions.

import (
	"cmp"
	"fmt"
	"slices"
)

func assemble(definitions []*definition, programs *layout) *graph {
	g := &graph{layout: programs}
	byClass, functionOf := map[int]*function{}, make([]*function, len(definitions))
	for n, class := range classify(definitions) {
		if byClass[class] == nil {
			byClass[class] = newFunction(definitions[n])
			g.functions = append(g.functions, byClass[class])
		}
		functionOf[n] = byClass[class]
		functionOf[n].add(definitions[n])
	}
	g.arrange()
	for _, f := range g.functions {
		f.addCalls(functionOf)
		f.tidy()
	}
	return g
}

func newFunction(d *definition) *function {
	s := d.symbol
	f := &function{ID: s.Symbol, Name: s.Name, Symbol: s.Symbol, Linkage: s.Linkage, place: d.place}
	if s.Linkage != inline && s.Linkage != external {
		f.Unit = d.units[0].source
	}
	if s.Linkage == static {
		f.ID = f.Unit + ":" + s.Symbol
	}
	return f
}

func (f *function) add(d *definition) {
	f.definitions, f.Aliases = append(f.definitions, d), append(f.Aliases, d.aliases...)
	f.AddressTaken, f.System = f.AddressTaken || d.addressTaken, f.System || d.system
	for _, u := range d.units {
		f.units = append(f.units, u.number)
	}
}

// arrange puts the functions in order, and makes their ids unique.
func (g *graph) arrange() {
	slices.SortStableFunc(g.functions, func(a, b *function) int { return cmp.Compare(a.ID, b.ID) })
	for n, f := range g.functions[min(1, len(g.functions)):] {
		if previous := g.functions[n]; previous.ID == f.ID {
			previous.Programs, f.Programs = g.paths(previous.programs()), g.paths(f.programs())
		}
	}
	uses := map[string]int{}
	for n, f := range g.functions {
		f.number = n
		for base := f.ID; uses[f.ID] > 0; f.ID = fmt.Sprint(base, "#", uses[base]) {
			uses[base]++
		}
		uses[f.ID] = 1
	}
}

func (f *function) programs() []int { return f.collect(func(s *scope) []int { return s.programs }) }

// images returns those that have the function, which are none if it is external.
func (f *function) images() []image {
	if f.knownImages == nil {
		f.knownImages = f.collect(func(s *scope) []int { return s.images })
	}
	return f.knownImages
}

// collect returns the union of a set over the scopes that define the function.
func (f *function) collect(set func(*scope) []int) (all []int) {
	seen := map[*scope]bool{nil: true}
	for _, d := range f.definitions {
		if !seen[d.scope] {
			seen[d.scope], all = true, append(all, set(d.scope)...)
		}
	}
	return asSet(all)
}

func (f *function) addCalls(functionOf []*function) {
	// Copies have the same callees, so a call depends on the image only if it does within one copy.
	varies := slices.ContainsFunc(f.definitions, (*definition).varies)
	for _, d := range f.definitions {
		for _, u := range d.uses {
			first := functionOf[u.targets[0].number]
			ambiguous := slices.ContainsFunc(u.targets, func(t target) bool { return functionOf[t.number] != first })
			for _, t := range u.targets {
				c := &call{Caller: ref{f}, Callee: ref{functionOf[t.number]}, place: u.place, Ambiguous: ambiguous, images: t.images}
				if c.images == nil && varies && len(d.scope.images) < len(f.images()) {
					c.images = d.scope.images
				}
				f.calls = append(f.calls, c)
			}
		}
		for _, c := range d.indirect {
			c.Caller = ref{f}
			f.indirect = append(f.indirect, c)
		}
	}
}

// varies reports whether the definition has a call that only some of its images make.
func (d *definition) varies() bool {
	return slices.ContainsFunc(d.uses, func(u use) bool {
		return slices.ContainsFunc(u.targets, func(t target) bool { return t.images != nil })
	})
}

// tidy drops what the copies of a function repeat.
func (f *function) tidy() {
	slices.Sort(f.Aliases)
	f.Aliases, f.units = slices.Compact(f.Aliases), asSet(f.units)
	if f.Linkage == static && len(f.units) > 1 {
		f.Copies = len(f.units)
	}
	slices.SortFunc(f.indirect, func(a, b indirectCall) int { return cmp.Or(a.compare(b.place), cmp.Compare(a.Type, b.Type)) })
	f.indirect = slices.Compact(f.indirect)
	f.tidyCalls()
}

// tidyCalls leaves one call for each position and callee, in order.
func (f *function) tidyCalls() {
	order := func(a, b *call) int { return cmp.Or(a.compare(b.place), a.Callee.number-b.Callee.number) }
	slices.SortStableFunc(f.calls, order)
	var kept []*call
	for rest := f.calls; len(rest) > 0; {
		c, everywhere := rest[0], false
		var images []image
		for ; len(rest) > 0 && order(c, rest[0]) == 0; rest = rest[1:] {
			c.Ambiguous = c.Ambiguous && rest[0].Ambiguous
			everywhere, images = everywhere || rest[0].images == nil, append(images, rest[0].images...)
		}
		if c.images = asSet(images); everywhere || len(c.images) == len(f.images()) {
			c.images = nil
		}
		kept = append(kept, c)
	}
	f.calls = kept
}
