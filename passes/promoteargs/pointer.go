package promoteargs

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/signature"
)

// A pointer is a parameter that becomes the values read through it.
type pointer struct {
	uses      []signature.Use
	slots     []*signature.Slot
	selfCalls []*ir.Instr // the recursive calls that hand the pointer on as it is

	selfCallArgs map[*ir.Instr][]*ir.Value // what their copies in the clone pass
}

func planPointer(u *signature.Unit, fn *ir.Func, n int) (promotion, error) {
	param := fn.Params()[n]
	if !signature.IsPointer(param) {
		return nil, errors.New("it lives in memory, or points into another address space")
	}
	p := &pointer{selfCallArgs: map[*ir.Instr][]*ir.Value{}}
	for _, use := range u.Uses(fn, param) {
		if use.Kind == signature.Pass && use.Instr.Callee() == fn.Global && use.Index == n && use.Exact && use.Offset == 0 {
			p.selfCalls = append(p.selfCalls, use.Instr)
		} else {
			p.uses = append(p.uses, use)
		}
	}
	var err error
	if p.slots, err = u.Slots(p.uses, signature.Read); err != nil {
		return nil, err
	}
	if len(p.slots) == 0 {
		return nil, errors.New("it is never read through")
	}

	// What holds at the other calls holds at these recursive ones too, by induction.
	calls := slices.DeleteFunc(u.CallsOf(fn), func(call *ir.Instr) bool { return slices.Contains(p.selfCalls, call) })
	shared := slices.ContainsFunc(calls, func(call *ir.Instr) bool {
		return !u.IsPrivate(call, n) && !signature.IsReadOnly(ir.Trace(call.Arg(n)).Base)
	})
	if shared && p.mayChange(u, fn) {
		return nil, errors.New("memory may change before it is read")
	}
	for _, slot := range p.slots {
		switch {
		case isSurelyRead(u, fn.Entry(), slot, map[*ir.Block]bool{}):
		case shared || slices.ContainsFunc(calls, func(call *ir.Instr) bool { return !holds(call.Arg(n), slot) }):
			return nil, errors.New("a load may not happen, and a caller's could fault or race")
		case slices.ContainsFunc(calls, func(call *ir.Instr) bool { return mayBeUnset(u, call, n, slot.Offset, slot.Type) }):
			return nil, errors.New("a load may not happen, and a caller may not have set its place")
		}
	}
	return p, nil
}

func (p *pointer) mayChange(u *signature.Unit, fn *ir.Func) bool {
	late := signature.Following(fn, func(i *ir.Instr) bool { return u.EffectsOf(i)&signature.Writes != 0 })
	isLate := func(i *ir.Instr) bool { return late[i] }
	return slices.ContainsFunc(p.selfCalls, isLate) ||
		slices.ContainsFunc(p.slots, func(s *signature.Slot) bool { return slices.ContainsFunc(s.Accesses, isLate) })
}

// holds reports whether a slot lies, aligned, inside the object that arg points to.
func holds(arg *ir.Value, slot *signature.Slot) bool {
	x, known := ir.ObjectSize(arg)
	align := max(slot.Type.Align(), 1)
	return known && x.Object.IsPlace() && x.Offset+slot.Offset >= 0 && x.Offset+slot.End() <= x.Size &&
		x.Object.Type().Align() >= align && (x.Offset+slot.Offset)%int64(align) == 0
}

// isSurelyRead reports whether every way from the start of b loads a slot, before it can stop or go round a loop.
func isSurelyRead(u *signature.Unit, b *ir.Block, slot *signature.Slot, known map[*ir.Block]bool) bool {
	if sure, seen := known[b]; seen {
		return sure
	}
	known[b] = false
	for _, i := range b.Instrs() {
		if slot.Has(i) {
			known[b] = true
			return true
		}
		if u.EffectsOf(i)&signature.Stops != 0 {
			return false
		}
	}
	known[b] = len(b.Succs()) > 0 && !slices.ContainsFunc(b.Succs(), func(e *ir.Edge) bool { return !isSurelyRead(u, e.To(), slot, known) })
	return known[b]
}

func (p *pointer) types() []*ir.Type {
	var types []*ir.Type
	for _, slot := range p.slots {
		types = append(types, slot.Type)
	}
	return types
}

func (p *pointer) receive(e *ir.Editor, clone *ir.Func, values []*ir.Value) {
	for n, slot := range p.slots {
		for _, load := range slot.Accesses {
			// The register stays, as it may be a variable that a debugger shows.
			load = clone.InstrFor(load)
			b, result := e.Before(load), load.Result()
			e.SetResult(load, e.NewReg(result.Type()))
			b.Define(result, values[n])
			e.Delete(load)
		}
	}
	signature.DeleteDerived(e, clone, p.uses)
	for _, call := range p.selfCalls {
		p.selfCallArgs[clone.InstrFor(call)] = values
	}
}

func (p *pointer) send(b *ir.Builder, call *ir.Instr, arg *ir.Value) []*ir.Value {
	if values := p.selfCallArgs[call]; values != nil {
		return values
	}
	var values []*ir.Value
	for _, slot := range p.slots {
		values = append(values, b.Load(b.Deref(arg, slot.Type, slot.Offset)))
	}
	return values
}
