package signature

import "github.com/gimbal-gcc/gimbal/ir"

// Effects say what code may do that its function's caller could notice.
type Effects uint8

// The effects. What may synchronise with another thread has them all.
const (
	Reads  Effects = 1 << iota // memory outside the function's frame
	Writes                     // likewise
	Stops                      // it may throw, exit, jump away or never end

	anything = Reads | Writes | Stops
)

// EffectsOf returns what an instruction may do, with all that it calls.
func (u *Unit) EffectsOf(i *ir.Instr) Effects {
	var effects Effects
	for _, a := range i.Accesses() {
		effects |= u.effectsOfAccess(a)
	}
	if i.Op() == ir.Call {
		if callee := u.bodyOf(i); callee != nil {
			return effects | u.summary(callee)
		}
	}
	if i.Op() == ir.Asm || i.HasSideEffects() && i.Op() != ir.Clobber {
		return anything
	}
	if i.Op() == ir.Call || i.Op() == ir.Opaque {
		if i.Reads() {
			effects |= Reads
		}
		if i.Writes() {
			effects |= Writes
		}
	}
	if i.MayThrow() || i.MayTrap() && i.Op() != ir.Load && i.Op() != ir.Store && i.Block().Func().SignedTraps() {
		effects |= Stops
	}
	return effects
}

func (u *Unit) effectsOfAccess(a ir.Access) Effects {
	switch base := u.Trace(a.Place).Base; {
	case a.Place.IsVolatile():
		return anything
	case base.Kind() == ir.Local:
		return 0
	case a.Writes:
		return Writes
	case IsReadOnly(base):
		return 0
	}
	return Reads
}

// IsReadOnly reports whether an object never changes.
func IsReadOnly(object *ir.Value) bool {
	return object.Kind() == ir.StringConst || object.Kind() == ir.GlobalRef && object.Global().Is(ir.ReadOnly) && !object.IsVolatile()
}

func (u *Unit) summary(fn *ir.Func) Effects {
	if effects, known := u.effects[fn]; known {
		return effects
	}
	u.effects[fn] = anything // the answer for functions that call each other
	var effects Effects
	if len(fn.Loops()) > 0 {
		effects = Stops
	}
	for i := range fn.Instrs() {
		// A call to itself adds nothing, unless it passes or takes a struct.
		if i.Callee() == fn.Global && u.bodyOf(i) == fn && len(i.Accesses()) == 0 {
			effects |= Stops
		} else if effects |= u.EffectsOf(i); effects == anything {
			break
		}
	}
	u.effects[fn] = effects
	return effects
}
