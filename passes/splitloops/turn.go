package splitloops

import (
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A turn is a branch in each iteration that goes one way while `counter compare
// bound` holds, and the other way from then on.
type turn struct {
	branch      *ir.Instr
	compare     ir.Op
	side        int // which of the branch's operands is the bound
	early, late ir.EdgeKind
}

func (t *turn) bound() *ir.Value { return loopkit.SkipCopies(t.branch.Arg(t.side)) }

// findTurn returns the first turn of an innermost loop, or nil.
func findTurn(l *ir.Loop, c ir.Count) *turn {
	if len(l.Children()) > 0 {
		return nil
	}
	// A counter that is tested before it is stepped stops short of wrapping around.
	if !c.NoWrap && (c.Compare == ir.Ne || c.Tested != c.Phi.Result()) {
		return nil
	}
	dominators, latch := l.Header().Func().Dominators(), l.BackEdges()[0].From()
	for _, b := range l.Blocks() {
		branch := b.Terminator()
		if branch == nil || branch == c.Test || branch.Op() != ir.If || !branch.Compare().IsComparison() || !dominators.Dominates(b, latch) {
			continue
		}
		for side, compare := range []ir.Op{branch.Compare().Swapped(), branch.Compare()} {
			t := &turn{branch, compare, side, ir.True, ir.False}
			if loopkit.SkipCopies(branch.Arg(1-side)) != c.Phi.Result() || !isBound(l, t.bound()) {
				continue
			}
			if !t.holdsEarly(c) {
				t.compare, t.early, t.late = compare.Negated(), ir.False, ir.True
			}
			if t.holdsEarly(c) {
				return t
			}
		}
	}
	return nil
}

func isBound(l *ir.Loop, v *ir.Value) bool {
	return v.Kind() == ir.IntConst || v.Kind() == ir.Reg && l.IsInvariant(v) && !v.IsAbnormal() && !v.IsUndefined()
}

// holdsEarly reports whether the comparison, once false, stays false as the counter goes on.
func (t *turn) holdsEarly(c ir.Count) bool {
	switch t.compare {
	case ir.Lt, ir.Le:
		return c.Step > 0
	case ir.Gt, ir.Ge:
		return c.Step < 0
	}
	bound, constant := ir.BigInt(t.bound())
	start, known := ir.BigInt(c.Start)
	return t.compare == ir.Eq && (t.bound() == c.Start || constant && known && bound.Cmp(start) == 0)
}
