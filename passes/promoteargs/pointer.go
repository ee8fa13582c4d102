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
	selfCalls map[*ir.Instr]bool // the recursive calls that hand the pointer on as it is

	selfCallArgs map[*ir.Instr][]*ir.Value // what their copies in the clone pass
}

func planPointer(c *callee, n int) (promotion, error) {
	u, fn, param := c.Unit, c.fn, c.Param(c.fn, n)
	if !signature.IsPointer(param) {
		return nil, errors.New("it lives in memory, or points into another address space")
	}
	p := &pointer{selfCalls: map[*ir.Instr]bool{}, selfCallArgs: map[*ir.Instr][]*ir.Value{}}
	for _, use := range u.Uses(fn, param) {
		if use.Kind == signature.Pass && use.Instr.Callee() == fn.Global && use.Index == n && use.Exact && use.Offset == 0 {
			p.selfCalls[use.Instr] = true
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

	if err := signature.CheckSanitizers(fn, c.calls); err != nil {
		return nil, err
	}

	// What holds at the other calls holds at these recursive ones too, by induction.
	calls := slices.DeleteFunc(slices.Clone(c.calls), func(call *ir.Instr) bool { return p.selfCalls[call] })
	shared := slices.ContainsFunc(calls, func(call *ir.Instr) bool {
		return !u.IsPrivate(call, n) && !signature.IsReadOnly(u.Trace(call.Arg(n)).Base)
	})
	if shared && p.mayChange(c) {
		return nil, errors.New("memory may change before it is read")
	}
	for _, slot := range p.slots {
		switch {
		case c.surelyReads(slot):
		case shared || slices.ContainsFunc(calls, func(call *ir.Instr) bool { return !holds(call.Arg(n), slot) }):
			return nil, errors.New("a load may not happen, and a caller's could fault or race")
		case slices.ContainsFunc(calls, func(call *ir.Instr) bool { return mayBeUnset(u, call, n, slot.Offset, slot.Type) }):
			return nil, errors.New("a load may not happen, and a caller may not have set its place")
		}
	}
	if u.Eager(fn) {
		return p, nil
	}
	if slices.ContainsFunc(calls, func(call *ir.Instr) bool { return !u.LeavesMemory(call, n) }) {
		return nil, errors.New("a caller would load it from memory all the same")
	}
	if err := u.CheckNeverInlined(fn); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *pointer) mayChange(c *callee) bool {
	return slices.ContainsFunc(c.calls, func(call *ir.Instr) bool { return p.selfCalls[call] && c.isLate(call) }) ||
		slices.ContainsFunc(p.slots, func(s *signature.Slot) bool { return slices.ContainsFunc(s.Accesses, c.isLate) })
}

// holds reports whether a slot lies, aligned, inside the object that arg points to.
func holds(arg *ir.Value, slot *signature.Slot) bool {
	x, known := ir.ObjectSize(arg)
	align := max(slot.Type.Align(), 1)
	return known && x.Object.IsPlace() && x.Offset+slot.Offset >= 0 && x.Offset+slot.End() <= x.Size &&
		x.Object.Type().Align() >= align && (x.Offset+slot.Offset)%int64(align) == 0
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
	for call := range p.selfCalls {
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
