package callgraph

// This file finds what a symbol means in a unit, as the linker and the loader would.

import "slices"

// A target is a function that a call may go to.
type target struct {
	*definition
	images []image // in which it does; nil for all that have the caller
}

// exports are what a symbol may stand for in other units.
type exports struct {
	strong, weak []*definition
	byImage      map[image][]export // made on first use
}

type export struct {
	*definition
	isStrong bool
}

type exportKey struct {
	symbol string
	export export
}

// A reference is all that decides what a symbol means.
type reference struct {
	symbol string
	from   *scope
	own    *definition // the unit's weak or inline one, if any
}

func (l *linker) export(u *unit, s *symbol) {
	d := u.body(s)
	if d == nil {
		return
	}
	if s.AliasOf != nil {
		d.aliases = append(d.aliases, s.Symbol)
	}
	key := exportKey{s.Symbol, export{d, s.Linkage == public}}
	if s.Linkage == static || l.exported[key] {
		return
	}
	l.exported[key] = true
	e := l.exportsOf(s.Symbol)
	if key.export.isStrong {
		e.strong = append(e.strong, d)
	} else {
		e.weak = append(e.weak, d)
	}
}

func (l *linker) exportsOf(symbol string) *exports {
	if l.exports[symbol] == nil {
		l.exports[symbol] = &exports{}
	}
	return l.exports[symbol]
}

// preferred returns what the symbol may mean where nothing is known of the link.
func (e *exports) preferred() []*definition {
	if e.strong != nil {
		return e.strong
	}
	return e.weak
}

func (e *exports) in(in image) []export {
	if e.byImage == nil {
		e.byImage = map[image][]export{}
		for n, d := range slices.Concat(e.strong, e.weak) {
			for _, i := range d.scope.images {
				e.byImage[i] = append(e.byImage[i], export{d, n < len(e.strong)})
			}
		}
	}
	return e.byImage[in]
}

// resolve returns the functions that a unit may mean by a symbol.
func (l *linker) resolve(u *unit, s *symbol) []target {
	own := u.body(s)
	if own == nil && s.AliasOf != nil { // a weakref
		return l.resolve(u, u.symbols[*s.AliasOf])
	}
	if own != nil && (s.Linkage == static || s.Linkage == public || l.exportsOf(s.Symbol).strong == nil) {
		return []target{{definition: own}}
	}
	r := reference{s.Symbol, u.scope, own}
	if l.resolved[r] == nil {
		l.resolved[r] = l.search(r, s)
	}
	return l.resolved[r]
}

func (l *linker) search(r reference, s *symbol) (targets []target) {
	e := l.exportsOf(r.symbol)
	// Most symbols are spared the search of each image, of which a library's unit may be in thousands.
	switch count := len(e.strong) + len(e.weak); {
	case count == 0:
		return []target{{definition: l.external(s)}}
	case count == 1 && l.overlap(r.from, e.preferred()[0].scope).always:
		return []target{{definition: e.preferred()[0]}}
	}
	index := map[*definition]int{}
	for _, in := range r.from.images {
		found := l.nearest(r, e, in)
		if found == nil && l.isOpen(in) {
			found = e.preferred()
		} else if found == nil {
			found = []*definition{l.external(s)}
		}
		for _, d := range found {
			if _, known := index[d]; !known {
				index[d], targets = len(targets), append(targets, target{definition: d})
			}
			targets[index[d]].images = append(targets[index[d]].images, in)
		}
	}
	for i, t := range targets {
		if len(t.images) == len(r.from.images) {
			targets[i].images = nil
		}
	}
	return targets
}

func (l *linker) external(s *symbol) *definition {
	d := l.definition(definitionKey{identity: identity{symbol: s.Symbol}}, &symbol{Name: s.Name, Symbol: s.Symbol, Linkage: external})
	d.system = d.system || s.System
	return d
}

// nearest returns the definitions that come first in an image.
func (l *linker) nearest(r reference, e *exports, in image) (found []*definition) {
	if in == unlinked {
		return nil
	}
	best := 0
	for _, candidate := range e.in(in) {
		if rank := l.rank(r, candidate, in); found == nil || rank < best {
			best, found = rank, []*definition{candidate.definition}
		} else if rank == best {
			found = append(found, candidate.definition)
		}
	}
	return found
}

// rank is lowest for the definition that a reference gets.
func (l *linker) rank(r reference, candidate export, in image) int {
	linked, distance := l.overlap(r.from, candidate.scope).linked, candidate.scope.distance[in]
	switch {
	case candidate.isStrong && linked:
		return -4
	case candidate.isStrong && distance == 0: // an executable overrides its library's default
		return -3
	case candidate.definition == r.own:
		return -2
	case linked:
		return -1
	}
	return distance
}
