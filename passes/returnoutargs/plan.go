package returnoutargs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// maxOuts is how many pointers of one function are looked into. Each costs a few walks of its body.
const maxOuts = 8

// An out is a pointer parameter that is only written through.
type out struct {
	index   int
	uses    []signature.Use
	slots   []*signature.Slot
	stores  map[*ir.Instr]bool
	private bool               // no caller lets anything else see what it points to
	later   map[*ir.Instr]bool // what may run after a write
}

type store struct {
	*signature.Slot
	out *out
}

type plan struct {
	fn, clone *ir.Func
	calls     []*ir.Instr
	tried     int     // of maxOuts
	outs      []*out  // by index
	stores    []store // in the order in which a caller does them
}

func newPlan(u *signature.Unit, fn *ir.Func) *plan {
	p := &plan{fn: fn, calls: u.CallsOf(fn)}
	for n, param := range fn.Params() {
		if !signature.IsPointer(param) {
			continue
		}
		if o, why := p.newOut(u, n); why != nil {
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

func (p *plan) newOut(u *signature.Unit, n int) (*out, error) {
	fn := p.fn
	o := &out{index: n, uses: u.Uses(fn, u.Param(fn, n)), stores: map[*ir.Instr]bool{}}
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
	if err := cmp.Or(signature.CheckSanitizers(fn, p.calls), p.checkPays(u, o)); err != nil {
		return nil, err
	}
	if p.tried++; p.tried > maxOuts {
		return nil, fmt.Errorf("%d others come first", maxOuts)
	}
	for k, slot := range o.slots {
		for _, i := range slot.Accesses {
			if o.stores[i] = true; pointsIntoFrame(u, i.Arg(0)) {
				return nil, errors.New("it gets the address of a local, for which GCC would return null")
			}
		}
		if slices.ContainsFunc(o.slots[:k], func(s *signature.Slot) bool { return s.Offset < slot.End() && slot.Offset < s.End() }) {
			return nil, errors.New("its writes overlap")
		}
		if _, last := slot.Ends(); last[fn.Entry()] == nil && returnsWithout(last, fn.Entry(), map[*ir.Block]bool{}) {
			return nil, errors.New("it is not written on every path")
		}
	}
	o.later = signature.Following(fn, o.writes)
	throws := false
	for i := range o.later {
		throws = throws || i.MayThrow()
	}
	o.private = true
	users := map[*ir.Value]map[*ir.Block]bool{}
	for _, call := range p.calls {
		if call.NeverReturns() || call.EndsBlock() && call.Block().Succ(ir.Next) == nil {
			return nil, errors.New("a call does not return")
		}
		o.private = o.private && u.IsPrivate(call, n) && (!throws || !handlerUses(u, call, n, users))
	}
	return o, nil
}

// handlerUses reports whether a caller may look at the local that it passes as argument n, once the call has thrown.
// users keeps the blocks that use each local.
func handlerUses(u *signature.Unit, call *ir.Instr, n int, users map[*ir.Value]map[*ir.Block]bool) bool {
	thrown, local := call.Block().Succ(ir.Exception), u.Trace(call.Arg(n)).Base
	if thrown == nil {
		return false
	}
	if users[local] == nil {
		users[local] = map[*ir.Block]bool{}
		for _, use := range u.Uses(call.Block().Func(), local) {
			users[local][use.Instr.Block()] = users[local][use.Instr.Block()] || use.Instr.Op() != ir.Clobber
		}
	}
	after := signature.Reachable(signature.SearchLimit, thrown.To())
	for b := range after {
		if users[local][b] {
			return true
		}
	}
	return len(after) > signature.SearchLimit
}

// pointsIntoFrame reports whether a value may be seen to be the address of a local, or of alloca's memory.
func pointsIntoFrame(u *signature.Unit, v *ir.Value) bool {
	seen := map[*ir.Value]bool{}
	for work := []*ir.Value{v}; len(work) > 0 && len(seen) <= signature.SearchLimit; work = work[1:] {
		base := u.Trace(work[0]).Base
		if !signature.IsPointer(work[0]) || seen[base] {
			continue
		}
		seen[base] = true
		switch def := base.Def(); {
		case base.Kind() == ir.Local:
			return true
		case def == nil:
		case def.Op() == ir.Call && def.Callee() != nil && def.Callee().Is(ir.Builtin) && strings.Contains(def.Callee().Name(), "alloca"):
			return true
		case def.Op() != ir.Load: // a phi, a select, or a call that may return its argument
			work = append(work, def.Args()...)
		}
	}
	return len(seen) > signature.SearchLimit
}

func isReturnable(t *ir.Type) bool {
	size, _ := t.Size()
	return t.IsScalar() && !t.IsVolatile() && size&(size-1) == 0 && int64(t.Align()) <= size
}

func (o *out) writes(i *ir.Instr) bool { return o.stores[i] }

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
	_, own := s.Ends()
	_, theirs := other.Ends()
	seen := map[*ir.Block]bool{}
	for b, write := range own {
		if (theirs[b] == nil || !write.Dominates(theirs[b])) && returnsWithout(theirs, b, seen) {
			return false
		}
	}
	return true
}

// returnsWithout reports whether the function can return from the end of b on, and pass no block that has a write.
func returnsWithout(writes map[*ir.Block]*ir.Instr, b *ir.Block, seen map[*ir.Block]bool) bool {
	if last := b.Terminator(); last != nil && last.Op() == ir.Return {
		return true
	}
	return slices.ContainsFunc(b.Succs(), func(e *ir.Edge) bool {
		if seen[e.To()] || writes[e.To()] != nil {
			return false
		}
		seen[e.To()] = true
		return returnsWithout(writes, e.To(), seen)
	})
}
