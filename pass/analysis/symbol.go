package analysis

// This file has the values that a walk computes with.

import (
	"cmp"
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

func (w *walker) index(st *state, base, index value, stride int64) value {
	if n, known := st.numbers(index).single(); known {
		return base.plus(n * stride)
	}
	if base.sym == nil {
		return w.fresh()
	}
	if w.Marks == Data { // all of an array's elements count as one
		base.sym, index, stride = base.sym.object, w.intern(shape{kind: anything}), 1
	}
	base.sym = w.intern(shape{kind: indexed, a: term{sym: base.sym}, b: index.term(), n: stride}).sym
	return base
}

func (w *walker) compute(st *state, op ir.Op, unsigned bool, a, b value) value {
	a, b = st.simplify(a), st.simplify(b)
	if a.sym == nil && b.sym != nil && (op.IsComparison() || op == ir.Add || op == ir.And || op == ir.Or) {
		a, b, op = b, a, op.Swapped()
	}
	switch {
	case op.IsComparison():
		return w.compare(st, op, unsigned, a, b)
	case b.sym == nil && op == ir.Add:
		return a.plus(b.off)
	case b.sym == nil && op == ir.Sub:
		return a.plus(-b.off)
	case b.same(value{}) && (op == ir.And || op == ir.Mul):
		return value{}
	case b.same(value{}) && op == ir.Or, b.same(value{off: 1}) && op == ir.And && a.sym.isTruth() && a.off == 0:
		return a
	case b.same(value{off: 1}) && op == ir.Or && a.sym.isTruth() && a.off == 0:
		return b
	case b.same(value{off: 1}) && op == ir.Xor && a.sym.isTruth() && a.off == 0:
		return w.compare(st, ir.Eq, false, a, value{})
	case a.sym == nil && b.sym == nil:
		if n, known := fold(op, a.off, b.off); known {
			return value{off: n}
		}
	}
	if o := cmp.Or(w.marked(st, a), w.marked(st, b)); o != nil && w.Marks == Data {
		return w.number([]origin{*o})
	}
	return w.intern(shape{kind: computed, op: op, unsigned: unsigned, a: a.term(), b: b.term()})
}

// number returns a new one. It keeps its origins itself, since nothing can be written to it.
func (w *walker) number(origins []origin) value {
	v := w.fresh()
	v.sym.number, v.sym.origins = true, origins
	return v
}

func fold(op ir.Op, a, b int64) (int64, bool) {
	small := a >= 0 && a < 1<<15 && b >= 0 && b < 1<<15 // so that no type's width matters
	switch {
	case op == ir.And:
		return a & b, true
	case op == ir.Or:
		return a | b, true
	case op == ir.Xor:
		return a ^ b, true
	case op == ir.Mul && small:
		return a * b, true
	case op == ir.Shl && small && b < 16:
		return a << b, true
	}
	return 0, false
}

// isTruth reports whether the symbol is 0 or 1.
func (s *symbol) isTruth() bool {
	if s == nil || s.kind != computed {
		return false
	}
	return s.op.IsComparison() || (s.op == ir.And || s.op == ir.Or) && s.a.sym.isTruth() && s.b.sym.isTruth()
}

func truth(holds bool) value {
	if holds {
		return value{off: 1}
	}
	return value{}
}

func (w *walker) compare(st *state, op ir.Op, unsigned bool, a, b value) value {
	if a.sym != nil && a.sym == b.sym && a.sym.kind != literal && a.sym.kind != indexed {
		a.sym, b.sym, unsigned = nil, nil, false
	}
	equality := op == ir.Eq || op == ir.Ne
	switch {
	case b.sym == nil:
		if have := st.numbers(a); !have.overlaps(satisfying(op, b.off, unsigned)) {
			return truth(false)
		} else if !have.overlaps(satisfying(op.Negated(), b.off, unsigned)) {
			return truth(true)
		}
	case a.sym == b.sym && (a.sym.kind == literal || w.Marks == Data):
		return w.fresh()
	case equality && a.sym.object != b.sym.object && (differ(a.sym.object, b.sym.object) || differ(b.sym.object, a.sym.object)):
		return truth(op == ir.Ne)
	case a.sym.id > b.sym.id && equality, op == ir.Gt, op == ir.Le:
		if a.sym != b.sym || !equality {
			return w.compare(st, op.Swapped(), unsigned, b, a)
		}
	case op == ir.Ne || op == ir.Ge: // one symbol then serves a test and its opposite
		return w.compare(st, ir.Eq, false, w.compare(st, op.Negated(), unsigned, a, b), value{})
	}
	return st.simplify(w.intern(shape{kind: computed, op: op, unsigned: unsigned && !equality, a: a.term(), b: b.term()}))
}

func differ(a, b *symbol) bool {
	return a.isObject() && b.isObject() || (a.kind == allocated || a.kind == local) && b.entry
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
	return slices.Clone(slices.Concat(ranks[:]...)[:maxAlternatives])
}
