package interchangeloops

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A level is a loop that counts in one direction, and tests at its top.
type level struct {
	*ir.Loop
	ir.Count
}

// A nest is two loops over a rectangle, with all work done in the inner one's body.
type nest struct {
	outer, inner level
	body         []*ir.Instr
	setup        []*ir.Instr        // the invariant ones before the body, in order
	fixed        map[*ir.Value]bool // their results
	reductions   []reduction
}

func findNest(outer *ir.Loop) (*nest, error) {
	n := &nest{fixed: map[*ir.Value]bool{}}
	var err error
	if n.outer, err = findLevel(outer); err != nil {
		return nil, err
	}
	if n.inner, err = findLevel(outer.Children()[0]); err != nil {
		return nil, err
	}
	if err := n.sortInstrs(); err != nil {
		return nil, err
	}
	if !n.isFixed(n.inner.Start) || !n.isFixed(n.inner.Limit) {
		return nil, refusal("the inner bounds depend on the outer loop")
	}
	if err := n.findReductions(); err != nil {
		return nil, err
	}
	return n, n.checkUses()
}

func findLevel(l *ir.Loop) (level, error) {
	c, counted := l.Count()
	switch {
	case l.HasHints():
		return level{}, refusal("a loop has a pragma")
	case len(l.Exits()) > 1:
		return level{}, refusal("a loop has several exits")
	case !counted || c.Phi.Type().Kind() != ir.IntType || !loopkit.HasUnsigned(c.Phi.Type()):
		return level{}, refusal("a loop has no plain counter")
	case mayWrap(c):
		return level{}, refusal("a counter may wrap around")
	case c.Test.Block() != l.Header() || c.Tested != c.Phi.Result() || l.Entries()[0].IsFixed():
		return level{}, refusal("a loop does not test at its top")
	}
	return level{l, c}, nil
}

// mayWrap reports whether a counter may pass the end of its type on its way to the limit.
func mayWrap(c ir.Count) bool {
	if c.Compare != ir.Ne || c.NoWrap {
		return false
	}
	low := c.Start
	if c.Step < 0 {
		low = c.Limit // GCC writes an unsigned `i > 0` as `i != 0`
	}
	n, constant := ir.Uint(low)
	return !constant || n != 0 || !low.Type().IsUnsigned()
}

// sortInstrs checks that the nest is perfect: around the inner body there is one
// straight way, with nothing on it but arithmetic. That may then run more often.
func (n *nest) sortInstrs() error {
	for _, b := range n.outer.Blocks() {
		inBody := n.inner.Contains(b) && b != n.inner.Header()
		for _, i := range b.Instrs() {
			switch {
			case i == n.outer.Test || i == n.inner.Test:
			case inBody && !isPlain(i):
				return refusal("the order of a call or other effect would change")
			case inBody:
				n.body = append(n.body, i)
			case !i.Op().IsArithmetic() || i.MayThrow():
				return refusal("the nest is not perfect")
			case b.Func().Dominators().Dominates(b, n.inner.Header()) && n.allFixed(i.Args()):
				n.setup, n.fixed[i.Result()] = append(n.setup, i), true
			}
		}
		if !inBody && b != n.outer.Header() && b != n.inner.Header() && len(b.Phis()) > 0 {
			return refusal("the nest is not perfect")
		}
	}
	if n.outer.Header().Func().SignedTraps() {
		return refusal("overflow traps, so its order matters")
	}
	return nil
}

// isPlain reports whether all that i does is to compute, branch, load or store.
func isPlain(i *ir.Instr) bool {
	if i.HasSideEffects() || i.MayThrow() {
		return false
	}
	switch i.Op() {
	case ir.Load, ir.Store, ir.If, ir.Switch:
		return true
	case ir.Opaque:
		return !i.Reads() && !i.Writes() && !i.EndsBlock()
	}
	return i.Op().IsArithmetic()
}

// isFixed reports whether v is the same throughout the nest, and can be had before it.
func (n *nest) isFixed(v *ir.Value) bool {
	for reg := range v.Regs() {
		if !n.fixed[reg] && !n.outer.IsInvariant(reg) {
			return false
		}
	}
	return true
}

func (n *nest) allFixed(values []*ir.Value) bool {
	return !slices.ContainsFunc(values, func(v *ir.Value) bool { return !n.isFixed(v) })
}

// checkUses makes sure that nothing but a reduction leaves either loop.
func (n *nest) checkUses() error {
	reduces := map[*ir.Instr]bool{}
	for _, r := range n.reductions {
		reduces[r.outer], reduces[r.inner] = true, true
	}
	for _, l := range []level{n.outer, n.inner} {
		// Only what the header defines can be seen from the exit.
		for _, i := range append(l.Header().Phis(), l.Header().Instrs()...) {
			v := i.Result()
			if v == nil || n.fixed[v] || reduces[i] {
				continue
			}
			if slices.ContainsFunc(v.Uses(), func(user *ir.Instr) bool { return !l.Contains(user.Block()) }) {
				return refusal("a counter is used after its loop")
			}
		}
	}
	return nil
}
