package interchangeloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// An access is a read or a write of a place, in the nest's body.
type access struct {
	place  *ir.Value
	root   *ir.Value // the variable that it is in, or the pointer that it is reached from
	writes bool
}

func (n *nest) accesses() []access {
	var all []access
	for _, i := range n.body {
		if i.Op() == ir.Store {
			all = append(all, access{i.Result(), rootOf(i.Result()), true})
		}
		if (i.Op() == ir.Load || i.Op() == ir.Store) && i.Arg(0).IsPlace() {
			all = append(all, access{i.Arg(0), rootOf(i.Arg(0)), false})
		}
	}
	return all
}

func rootOf(place *ir.Value) *ir.Value {
	base := place.Base()
	if base.Kind() != ir.Deref {
		return base
	}
	p := base.Arg(0)
	for i := p.Def(); i != nil; i = p.Def() {
		if i.Op() != ir.Copy && i.Op() != ir.PtrAdd && i.Op() != ir.Convert || i.Arg(0).Type().Kind() != ir.PointerType {
			break
		}
		p = i.Arg(0)
	}
	if p.Kind() == ir.Addr {
		return rootOf(p.Arg(0))
	}
	return p
}

func isVariable(root *ir.Value) bool { return root.Kind() == ir.Local || root.Kind() == ir.GlobalRef }

func isAllocation(root *ir.Value) bool {
	if root.Def() == nil {
		return false
	}
	callee := root.Def().Callee()
	return callee != nil && callee.Is(ir.Builtin) &&
		slices.ContainsFunc([]string{"malloc", "calloc", "aligned_alloc", "__builtin_alloca_with_align"}, callee.Named)
}

// excludes reports whether nothing written through one of two different roots is
// reached through the other. Types play no part: a store may change the type of
// allocated memory, so they do not allow a store to pass another access.
func excludes(a, b *ir.Value) bool {
	other := isVariable(b) || isAllocation(b) || b.IsParam()
	switch {
	case a.Kind() == ir.Local:
		return !a.Escapes() && b.Kind() == ir.Reg
	case isAllocation(a):
		return other
	}
	return a.Kind() == ir.Reg && a.IsParam() && a.Type().IsRestrict() && other
}

// cacheLine is the stride in bytes from which a longer one is no worse.
const cacheLine = 64

// stridesImprove reports whether the outer counter takes shorter steps through memory than the inner.
func (n *nest) stridesImprove(accesses []access) bool {
	guess, gain := n.algebra(false), int64(0)
	for _, a := range accesses {
		if address, ok := guess.address(a.place).affine(); ok {
			gain += strideCost(address.inner, n.inner.Step) - strideCost(address.outer, n.outer.Step)
		}
	}
	return gain > 0
}

func strideCost(bytes poly, step int64) int64 {
	stride, known := poly{}.plus(step, bytes).number()
	if !known || stride < -cacheLine || stride > cacheLine {
		return cacheLine
	}
	return abs(stride)
}

func abs(n int64) int64 { return max(n, -n) }
