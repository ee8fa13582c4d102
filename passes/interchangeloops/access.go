package interchangeloops

import (
	"github.com/gimbal-gcc/gimbal/ir"
)

// An access is a read or a write of a place, in the nest's body.
type access struct {
	ir.Access
	root *ir.Value // the variable that it is in, or the pointer that it is reached from
}

func (n *nest) accesses() []access {
	var all []access
	for _, i := range n.body {
		for _, a := range i.Accesses() {
			all = append(all, access{a, ir.Trace(a.Place).Base})
		}
	}
	return all
}

func isVariable(root *ir.Value) bool { return root.Kind() == ir.Local || root.Kind() == ir.GlobalRef }

func isAllocation(root *ir.Value) bool {
	if root.Def() == nil {
		return false
	}
	reused, allocates := root.Def().Allocates()
	return allocates && reused == nil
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
