package interchangeloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A reduction is an integer that gathers a value from each iteration, by an
// operation for which the order makes no difference.
type reduction struct {
	outer, inner *ir.Instr   // its phis
	steps        []*ir.Instr // its arithmetic
}

const errCarried = refusal("a variable depends on the order of the iterations")

// findReductions checks that every phi of the two headers is a counter or a reduction.
func (n *nest) findReductions() error {
	for _, phi := range n.outer.Header().Phis() {
		if phi == n.outer.Phi {
			continue
		}
		if t := phi.Type(); t.Kind() == ir.FloatType {
			return refusal("floating-point results depend on the order")
		} else if t.Kind() != ir.IntType || !t.IsScalar() {
			return errCarried
		}
		r, ok := n.follow(phi)
		if !ok {
			return errCarried
		}
		n.reductions = append(n.reductions, r)
	}
	if len(n.inner.Header().Phis()) != 1+len(n.reductions) {
		return errCarried
	}
	return nil
}

// follow checks every instruction of the nest that is computed from a phi of the outer header.
func (n *nest) follow(phi *ir.Instr) (reduction, bool) {
	r := reduction{outer: phi}
	carriers, carried := []*ir.Instr{phi}, map[*ir.Value]bool{phi.Result(): true}
	for k := 0; k < len(carriers); k++ {
		for _, user := range carriers[k].Result().Uses() {
			if !n.outer.Contains(user.Block()) || carried[user.Result()] {
				continue
			}
			if user.Op() != ir.Phi && !user.Op().IsArithmetic() || user.Type().Kind() != ir.IntType || user.Type().Bits() < phi.Type().Bits() {
				return r, false
			}
			carriers, carried[user.Result()] = append(carriers, user), true
		}
	}
	// In the body, only the running value counts: not the one that the inner loop began with.
	running := func(v *ir.Value) bool { return carried[v] && n.inner.Contains(v.Def().Block()) }
	for _, i := range carriers[1:] {
		switch b := i.Block(); {
		case i.Op() == ir.Phi && b == n.inner.Header() && r.inner == nil:
			r.inner = i
		case !n.inner.Contains(b) || b == n.inner.Header():
			if i.Op() != ir.Copy || b == n.inner.Header() && !running(i.Arg(0)) {
				return r, false
			}
		case i.Op() == ir.Phi || i.Op() == ir.Copy:
			if slices.ContainsFunc(i.Args(), func(v *ir.Value) bool { return !running(v) }) {
				return r, false
			}
		case running(i.Arg(0)) && !carried[i.Arg(1)], i.Op() != ir.Sub && running(i.Arg(1)) && !carried[i.Arg(0)]:
			r.steps = append(r.steps, i)
		default:
			return r, false
		}
	}
	return r, r.inner != nil && r.commutes() &&
		loopkit.SkipCopies(r.inner.Incoming(n.inner.Entries()[0])) == phi.Result() &&
		running(r.inner.Incoming(n.inner.BackEdges()[0])) &&
		loopkit.SkipCopies(phi.Incoming(n.outer.BackEdges()[0])) == r.inner.Result()
}

// commutes reports whether the steps are all of one kind, which can be reordered.
// Conversions keep the low bits, which is all that any but min and max need.
func (r reduction) commutes() bool {
	kinds := map[ir.Op]bool{}
	for _, i := range r.steps {
		if loopkit.MayOverflow(i) && !loopkit.HasUnsigned(i.Type()) {
			return false
		}
		switch op := i.Op(); op {
		case ir.Sub:
			kinds[ir.Add] = true
		case ir.Add, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Min, ir.Max, ir.Convert:
			kinds[op] = true
		default:
			return false
		}
	}
	if !kinds[ir.Min] && !kinds[ir.Max] {
		delete(kinds, ir.Convert)
	}
	return len(kinds) <= 1
}
