package signature

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Max is the option that limits what one parameter turns into.
var Max = pass.Int("max", 3, "the most values that one parameter may become")

// A Slot is a scalar at a fixed distance from a pointer.
type Slot struct {
	Offset   int64
	Type     *ir.Type
	Accesses []*ir.Instr // all loads, or all stores; those of one block are in order
}

// End returns the offset of the first byte after the slot.
func (s *Slot) End() int64 {
	size, _ := s.Type.Size()
	return s.Offset + size
}

// Ends returns the first and the last of the slot's accesses in each block that has any.
func (s *Slot) Ends() (first, last map[*ir.Block]*ir.Instr) {
	first, last = map[*ir.Block]*ir.Instr{}, map[*ir.Block]*ir.Instr{}
	for _, i := range s.Accesses {
		if last[i.Block()] = i; first[i.Block()] == nil {
			first[i.Block()] = i
		}
	}
	return first, last
}

// Slots groups the uses of a pointer by what they access. It returns why not, unless
// each is a plain access of the given kind, Read or Write, or derives a pointer.
func (u *Unit) Slots(uses []Use, kind UseKind) ([]*Slot, error) {
	var slots []*Slot
	for _, use := range uses {
		if use.Kind == Derive {
			continue
		}
		if err := checkAccess(use, kind); err != nil {
			return nil, err
		}
		t := use.Value.Type()
		if err := u.CheckPassable(use.Instr.Block().Func(), t); err != nil {
			return nil, err
		}
		n := slices.IndexFunc(slots, func(s *Slot) bool { return s.Offset == use.Offset && s.Type.Accepts(t) && t.Accepts(s.Type) })
		if n < 0 {
			n, slots = len(slots), append(slots, &Slot{Offset: use.Offset, Type: t})
		}
		if limit := Max.Get(u.Context); len(slots) > limit {
			return nil, fmt.Errorf("it would become more than %d values", limit)
		}
		if slots[n].Accesses = append(slots[n].Accesses, use.Instr); t.Align() < slots[n].Type.Align() {
			slots[n].Type = t
		}
	}
	return slots, nil
}

// CheckPassable returns why a function and its callers cannot hand each other a new value of type t.
func (u *Unit) CheckPassable(fn *ir.Func, t *ir.Type) error {
	if t.Kind() != ir.FloatType {
		return nil
	}
	if !fn.CanPassFloats() {
		return errors.New("the target has no floating-point registers")
	}
	if _, known := u.retargeted[fn]; !known {
		u.retargeted[fn] = fn.HasAttribute("target") ||
			slices.ContainsFunc(u.CallsOf(fn), func(call *ir.Instr) bool { return call.Block().Func().HasAttribute("target") })
	}
	if u.retargeted[fn] {
		return errors.New("a target attribute may take away the floating-point registers")
	}
	return nil
}

// CheckSanitizers returns why fn's accesses cannot move to its callers: a sanitizer would
// check them there and not here, or the other way round.
func CheckSanitizers(fn *ir.Func, calls []*ir.Instr) error {
	if fn.HasAttribute("no_sanitize") {
		return errors.New("a sanitizer would check the access in a caller")
	}
	if fn.Sanitized() && slices.ContainsFunc(calls, func(call *ir.Instr) bool { return call.Block().Func().HasAttribute("no_sanitize") }) {
		return errors.New("a sanitizer would not check the access in a caller")
	}
	return nil
}

func checkAccess(use Use, kind UseKind) error {
	place, op := use.Value, use.Instr.Op()
	switch {
	case use.Kind == Compare:
		return errors.New("it is compared")
	case use.Kind == Pass || use.Kind == Escape:
		return errors.New("it escapes")
	case use.Kind != kind && kind == Read:
		return errors.New("it is written through")
	case use.Kind != kind:
		return errors.New("it is read through")
	case !use.Exact:
		return errors.New("an offset is not constant")
	case op != ir.Load && op != ir.Store || !place.Type().IsScalar():
		return errors.New("an access is not to a scalar")
	case place.IsVolatile() || place.Type().IsVolatile():
		return errors.New("an access is volatile")
	case !place.HasAddress():
		return errors.New("an access is to a bit-field, or in another byte order")
	case !isAligned(place):
		return errors.New("an access may be misaligned")
	case use.Instr.MayThrow():
		return errors.New("an access may throw")
	}
	return nil
}

// isAligned reports whether a place is aligned as its type asks, which a member
// of a packed struct need not be.
func isAligned(place *ir.Value) bool {
	align := max(place.Type().Align(), 1)
	for ; place.Kind() == ir.Member || place.Kind() == ir.Element; place = place.Arg(0) {
		if place.Arg(0).Type().Align() < align || place.Field().BitOffset%int64(8*align) != 0 {
			return false
		}
	}
	return true
}

// DeleteDerived removes from a clone the pointers that are derived from a parameter which it lacks.
func DeleteDerived(e *ir.Editor, clone *ir.Func, uses []Use) {
	for _, use := range uses {
		if use.Kind == Derive {
			e.Delete(clone.InstrFor(use.Instr))
		}
	}
}
