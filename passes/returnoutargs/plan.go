package returnoutargs

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// An out is a pointer parameter that is only written through.
type out struct {
	index   int
	uses    []signature.Use
	slots   []*signature.Slot
	private bool               // no caller lets anything else see what it points to
	later   map[*ir.Instr]bool // what may run after a write
}

type store struct {
	*signature.Slot
	out *out
}

type plan struct {
	fn, clone *ir.Func
	outs      []*out  // by index
	stores    []store // in the order in which a caller does them
}

func newPlan(u *signature.Unit, fn *ir.Func) *plan {
	p := &plan{fn: fn}
	for n, param := range fn.Params() {
		if !signature.IsPointer(param) {
			continue
		}
		if o, why := newOut(u, fn, n); why != nil {
			u.Notef(fn, "%s stays: %v", param.Name(), why)
		} else {
			p.outs = append(p.outs, o)
		}
	}
	decline := func(why string, bad func(*out) bool) bool {
		n := slices.IndexFunc(p.outs, bad)
		if n >= 0 {
			u.Notef(fn, "%s stays: %s", fn.Params()[p.outs[n].index].Name(), why)
			p.outs = slices.Delete(p.outs, n, n+1)
		}
		return n >= 0
	}
	// A declined pointer keeps its stores, which may then observe the writes through another.
	for again := true; again; {
		again = decline("what follows the write may observe it", func(o *out) bool { return p.isObserved(u, o) }) ||
			!p.order() && decline("it may alias another, and the order of the writes varies", func(o *out) bool { return !o.private })
	}
	for _, o := range p.outs {
		u.Notef(fn, "%s is returned", fn.Params()[o.index].Name())
		u.Count("parameters returned", 1)
	}
	if len(p.outs) == 0 {
		return nil
	}
	return p
}

func newOut(u *signature.Unit, fn *ir.Func, n int) (*out, error) {
	o := &out{index: n, uses: u.Uses(fn, fn.Params()[n])}
	var err error
	if o.slots, err = u.Slots(o.uses, signature.Write); err != nil {
		return nil, err
	}
	if len(o.slots) == 0 {
		return nil, errors.New("it is never written through")
	}
	if own := fn.Type().Elem(); own.Kind() != ir.VoidType && !isReturnable(own) || slices.ContainsFunc(o.slots, func(s *signature.Slot) bool { return !isReturnable(s.Type) }) {
		return nil, errors.New("the results would not all be plain scalars")
	}
	for k, slot := range o.slots {
		if slices.ContainsFunc(o.slots[:k], func(s *signature.Slot) bool { return s.Offset < slot.End() && slot.Offset < s.End() }) {
			return nil, errors.New("its writes overlap")
		}
		if returnsWithout(slot, fn.Entry(), fn.Entry().Instrs(), map[*ir.Block]bool{}) {
			return nil, errors.New("it is not written on every path")
		}
	}
	o.later = signature.Following(fn, o.writes)
	throws := false
	for i := range o.later {
		throws = throws || i.MayThrow()
	}
	o.private = true
	for _, call := range u.CallsOf(fn) {
		if call.NeverReturns() || call.EndsBlock() && call.Block().Succ(ir.Next) == nil {
			return nil, errors.New("a call does not return")
		}
		o.private = o.private && u.IsPrivate(call, n) && (!throws || !handlerUses(u, call, n))
	}
	return o, nil
}

// handlerUses reports whether a caller may look at the local that it passes as argument n, once the call has thrown.
func handlerUses(u *signature.Unit, call *ir.Instr, n int) bool {
	thrown := call.Block().Succ(ir.Exception)
	if thrown == nil {
		return false
	}
	after := signature.Reachable(thrown.To())
	return slices.ContainsFunc(u.Uses(call.Block().Func(), ir.Trace(call.Arg(n)).Base), func(use signature.Use) bool {
		return after[use.Instr.Block()] && use.Instr.Op() != ir.Clobber
	})
}

func isReturnable(t *ir.Type) bool {
	size, _ := t.Size()
	return t.IsScalar() && !t.IsVolatile() && size&(size-1) == 0 && int64(t.Align()) <= size
}

func (o *out) writes(i *ir.Instr) bool {
	return slices.ContainsFunc(o.slots, func(s *signature.Slot) bool { return s.Has(i) })
}

// isObserved reports whether the function could show that a write has been put off until it returns.
func (p *plan) isObserved(u *signature.Unit, o *out) bool {
	if o.private {
		return false
	}
	for i := range p.fn.Instrs() {
		if o.later[i] && u.EffectsOf(i) != 0 && !slices.ContainsFunc(p.outs, func(other *out) bool { return other.writes(i) }) {
			return true
		}
	}
	return false
}

// order sorts the stores so that of any two that may alias, the one that the function
// does last comes last. It reports false if that depends on the path.
func (p *plan) order() bool {
	var left []store
	for _, o := range p.outs {
		for _, slot := range o.slots {
			left = append(left, store{slot, o})
		}
	}
	for p.stores = nil; len(left) > 0; {
		n := slices.IndexFunc(left, func(s store) bool {
			return !slices.ContainsFunc(left, func(other store) bool { return !s.mayPrecede(other) })
		})
		if n < 0 {
			return false
		}
		p.stores = append(p.stores, left[n])
		left = slices.Delete(left, n, n+1)
	}
	return true
}

func (s store) mayPrecede(other store) bool {
	if s.out == other.out || s.out.private || other.out.private {
		return true
	}
	seen := map[*ir.Block]bool{}
	return !slices.ContainsFunc(s.Accesses, func(write *ir.Instr) bool {
		instrs := write.Block().Instrs()
		return returnsWithout(other.Slot, write.Block(), instrs[slices.Index(instrs, write):], seen)
	})
}

// returnsWithout reports whether the function can return, from the rest of a block on, and not write a slot.
func returnsWithout(slot *signature.Slot, b *ir.Block, rest []*ir.Instr, seen map[*ir.Block]bool) bool {
	if slices.ContainsFunc(rest, slot.Has) {
		return false
	}
	if last := b.Terminator(); last != nil && last.Op() == ir.Return {
		return true
	}
	return slices.ContainsFunc(b.Succs(), func(e *ir.Edge) bool {
		if seen[e.To()] {
			return false
		}
		seen[e.To()] = true
		return returnsWithout(slot, e.To(), e.To().Instrs(), seen)
	})
}
