package interchangeloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

const (
	wordBits = 64 // what a poly is modulo
	maxDepth = 64 // of the definitions that are followed
)

// An algebra states a nest's integers and addresses in terms of its counters.
type algebra struct {
	nest  *nest
	exact bool         // if false, narrow arithmetic is assumed not to wrap, which is safe only for estimating costs
	atoms map[any]atom // by *ir.Value, or by the ir.Term whose unknown stride it is
	known map[*ir.Value]poly
	fixed map[*ir.Value]bool // the registers that are the same in each iteration
	depth int
}

func (n *nest) algebra(exact bool) *algebra {
	a := &algebra{nest: n, exact: exact, known: map[*ir.Value]poly{}, fixed: map[*ir.Value]bool{},
		atoms: map[any]atom{n.outer.Phi.Result(): outerCounter, n.inner.Phi.Result(): innerCounter}}
	for _, i := range n.body {
		if i.Op().IsArithmetic() && !slices.ContainsFunc(slices.Collect(i.Regs()), a.varies) {
			a.fixed[i.Result()] = true
		}
	}
	return a
}

func (a *algebra) varies(reg *ir.Value) bool { return !a.fixed[reg] && !a.nest.isFixed(reg) }

func (a *algebra) atom(v any) poly {
	if a.atoms[v] == 0 {
		a.atoms[v] = atom(len(a.atoms) + 1)
	}
	return poly{{a.atoms[v]}: 1}
}

// value returns an integer or pointer as a poly.
func (a *algebra) value(v *ir.Value) poly {
	if p, seen := a.known[v]; seen {
		return p
	}
	a.depth++
	p := a.expand(v)
	a.depth--
	if p == nil && v.Kind() == ir.Reg && (a.atoms[v] != 0 || !a.varies(v)) {
		p = a.atom(v)
	}
	a.known[v] = p
	return p
}

func (a *algebra) expand(v *ir.Value) poly {
	if n, ok := ir.Int(v); ok {
		return constant(n)
	}
	if n, ok := ir.Uint(v); ok {
		return constant(int64(n))
	}
	if v.Kind() == ir.Addr {
		return a.address(v.Arg(0))
	}
	i, t := v.Def(), v.Type()
	if i == nil || a.depth > maxDepth || !i.Op().IsArithmetic() || !isWord(t) || !isWord(i.Arg(0).Type()) {
		return nil
	}
	x := a.value(i.Arg(0))
	modular := t.Bits() == wordBits || !a.exact
	if i.Op() == ir.Copy || i.Op() == ir.Convert && (modular || holdsAll(t, i.Arg(0).Type())) {
		return x
	}
	if !modular && (t.IsUnsigned() || i.Block().Func().SignedWraps()) {
		return nil
	}
	switch i.Op() {
	case ir.Add, ir.PtrAdd:
		return x.plus(1, a.value(i.Arg(1)))
	case ir.Sub:
		return x.plus(-1, a.value(i.Arg(1)))
	case ir.Neg:
		return poly{}.plus(-1, x)
	case ir.Mul:
		return x.times(a.value(i.Arg(1)))
	case ir.Shl:
		// GCC defines a signed shift to wrap.
		if by, ok := ir.Uint(i.Arg(1)); ok && modular {
			return poly{}.plus(1<<by, x)
		}
	}
	return nil
}

func isWord(t *ir.Type) bool {
	return (t.Kind() == ir.IntType || t.Kind() == ir.PointerType) && t.IsScalar() && t.Bits() <= wordBits
}

// holdsAll reports whether t has all the values of u.
func holdsAll(t, u *ir.Type) bool {
	if t.IsUnsigned() == u.IsUnsigned() {
		return t.Bits() >= u.Bits()
	}
	return u.IsUnsigned() && t.Bits() > u.Bits()
}

// address returns where a place is, in bytes.
func (a *algebra) address(place *ir.Value) poly {
	at := ir.Decompose(place)
	var sum poly
	if isVariable(at.Base) || at.Base.Kind() == ir.StringConst {
		sum = a.atom(at.Base)
	} else {
		sum = a.value(at.Base)
	}
	for _, t := range at.Terms {
		switch {
		case t.Stride >= 0:
			sum = sum.plus(t.Stride, a.value(t.Index))
		case t.Index != nil && !a.exact:
			sum = sum.plus(1, a.value(t.Index).times(a.atom(t)))
		default:
			return nil
		}
	}
	return sum.plus(1, constant(at.Offset))
}

// span returns by how much two values of a level's counter can differ, or nil.
func (a *algebra) span(l level) poly {
	span := a.value(l.Limit).plus(-1, a.value(l.Start))
	if l.Step < 0 {
		span = poly{}.plus(-1, span)
	}
	if l.Compare == ir.Le || l.Compare == ir.Ge {
		return span
	}
	return span.plus(-1, constant(1))
}
