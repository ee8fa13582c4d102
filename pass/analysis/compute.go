package analysis

// This file does arithmetic on values.

import (
	"cmp"

	"github.com/gimbal-gcc/gimbal/ir"
)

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
	v := w.intern(shape{kind: computed, op: op, unsigned: unsigned, a: a.term(), b: b.term()})
	if may := st.numbers(b); op == ir.Sub && a.same(value{}) && len(may) > 0 && may[0][0] > 0 && may[len(may)-1][1] <= maxErrno {
		st.assume(v, numbers{{-may[len(may)-1][1], -may[0][0]}})
	}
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
