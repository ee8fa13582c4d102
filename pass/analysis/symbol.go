package analysis

// This file has the values that a walk computes with.

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

const (
	maxDepth        = 6 // the loads and operations in a symbol that a caller can still work out
	maxAlternatives = 4
)

// A value is a symbol plus a number, or only the number.
type value struct {
	sym  *symbol
	off  int64
	part part
}

// A term is a value without its part.
type term struct {
	sym *symbol
	off int64
}

func (t term) value() value { return value{sym: t.sym, off: t.off} }

func (v value) term() term { return term{v.sym, v.off} }

func (v value) same(u value) bool { return v.sym == u.sym && v.off == u.off }

func (v value) plus(n int64) value {
	v.off += n
	return v
}

// within adds an offset to v. If p is a part, the result points into that, as counted from v.
func (v value) within(offset int64, p part) value {
	if !p.whole() {
		v.part = part{v.off + p[0], v.off + p[1]}
	}
	return v.plus(offset)
}

// atStart reports whether a string that is written at v replaces all that its part has held.
func (v value) atStart() bool { return v.sym.kind != indexed && v.off == v.part[0] }

type symbolKind uint8

const (
	fresh     symbolKind = iota // nothing is known of it
	allocated                   // a new object, or null
	local
	literal
	global
	parameter // number n
	anything  // any index of an array, or any object
	loaded    // n bytes from a, as they are since the blur b
	indexed   // a + b*n
	computed  // a op b
)

// A shape is what makes two symbols the same.
type shape struct {
	kind     symbolKind
	op       ir.Op
	unsigned bool
	content  content
	a, b     term
	n        int64
	decl     *declared // of a global; or a literal's text, as its name
}

// A symbol stands for one unknown number or address in one function's walk.
type symbol struct {
	shape
	id, depth, stamp int32   // for stamp, see walker.prune
	entry            bool    // it follows from the parameters and from memory on entry, so a caller can work it out
	object           *symbol // what it points into: itself, unless it is indexed
	loadedAs         content // holdsLink, if it has been read as one

	described bool   // an outcome has a mark on it or a pointer in it
	number    bool   // it is known not to be a pointer
	atomic    bool   // it follows from an asm or an atomic operation
	storedBy  *instr // of a fresh one: the call that has left it in memory, or whose blur it is

	origins      []origin // of a fresh number
	alternatives []value  // of a fresh one, where paths with different pointers have met
}

// isObject reports whether the symbol is an address that differs from that of any other object.
func (s *symbol) isObject() bool { return s.kind >= allocated && s.kind <= global }

// isBlank reports whether the symbol says nothing of where a pointer has come from.
func (s *symbol) isBlank() bool { return s.kind == fresh && s.alternatives == nil }

func (w *walker) newSymbol(s shape) *symbol {
	w.symbols++
	sym := &symbol{shape: s, id: w.symbols, entry: s.kind >= literal}
	sym.object, sym.number = sym, s.kind == computed || s.kind == loaded && s.content < holdsPointer
	if s.kind == indexed {
		sym.object = s.a.sym.object
	}
	for _, operand := range []*symbol{s.a.sym, s.b.sym} {
		if operand != nil {
			sym.depth, sym.entry = max(sym.depth, operand.depth+1), sym.entry && operand.entry
			sym.atomic = sym.atomic || operand.atomic && s.kind == computed
		}
	}
	return sym
}

func (w *walker) fresh() value { return value{sym: w.newSymbol(shape{})} }

func (w *walker) intern(s shape) value {
	sym := w.interned[s]
	if sym == nil {
		sym = w.newSymbol(s)
		if sym.depth > maxDepth {
			*sym = symbol{id: sym.id, object: sym.object, number: sym.number}
		}
		w.interned[s] = sym
	}
	return value{sym: sym}
}

// A globalKey has a function's name too, since models go by that and a symbol may have several.
type globalKey struct {
	Key
	name string
}

// unique returns the one declaration that stands for all of its global.
func (r *run) unique(d *declared) *declared {
	if d.unique == nil {
		key := globalKey{d.Key, d.Name}
		if r.globals[key] == nil {
			r.globals[key] = d
		}
		d.unique = r.globals[key]
	}
	return d.unique
}

func (w *walker) literal(text string) value {
	if w.literals[text] == nil {
		w.literals[text] = &declared{Name: text}
	}
	return w.intern(shape{kind: literal, decl: w.literals[text]})
}

// number returns a new one. It keeps its origins itself, since nothing can be written to it.
func (w *walker) number(origins []origin) value {
	v := w.fresh()
	v.sym.number, v.sym.origins = true, origins
	return v
}

// either returns a pointer whose data is that of any of the given ones.
func (w *walker) either(st *state, values ...value) value {
	all := alternatives(values)
	if len(all) == 1 && (!all[0].sym.isObject() || all[0].sym.kind == allocated) {
		return all[0]
	}
	v := w.fresh()
	v.sym.alternatives = w.fewest(all, st, st)
	return v
}

// alternatives returns the pointers, and those that they stand for, each once.
func alternatives(values []value) (all []value) {
	add := func(v value) {
		if v.sym != nil && v.sym.kind != literal && !slices.Contains(all, v) {
			all = append(all, v)
		}
	}
	for _, v := range values {
		if add(v); v.sym != nil {
			for _, other := range v.sym.object.alternatives {
				add(other.within(v.off, v.part))
			}
		}
	}
	return all
}

// fewest keeps the alternatives that two states know most about.
func (w *walker) fewest(all []value, a, b *state) []value {
	if len(all) <= maxAlternatives {
		return all
	}
	var ranks [4][]value
	for _, v := range all {
		s, rank := v.sym.object, 3
		holds := func(c cell) bool { return c.at.sym.object == s && c.content >= holdsPointer }
		marks := func(m mark) bool { return m.at.sym == s && len(m.origins) > 0 }
		switch {
		case slices.ContainsFunc(a.marks, marks) || slices.ContainsFunc(b.marks, marks):
			rank = 0
		case slices.ContainsFunc(a.cells, holds) || slices.ContainsFunc(b.cells, holds):
			rank = 1
		case s.kind != fresh:
			rank = 2
		}
		ranks[rank] = append(ranks[rank], v)
	}
	if len(all)-len(ranks[3]) > maxAlternatives {
		w.giveUp(forgotValues)
	}
	return slices.Clone(slices.Concat(ranks[:]...)[:maxAlternatives])
}

// root returns the symbol that a chain of loads starts from.
func (s *symbol) root() *symbol {
	for s = s.object; s.kind == loaded; s = s.a.sym.object {
	}
	return s
}
