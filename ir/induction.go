package ir

import (
	"math"
	"math/big"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Induction is an integer or pointer that changes by a constant in each iteration.
type Induction struct {
	Phi   *Instr // in the loop's header
	Start *Value // its value on entry
	Next  *Value // its value for the next iteration
	Step  int64  // never 0; bytes, for a pointer

	// NoWrap is set if it would be undefined behaviour for the value to wrap around.
	NoWrap bool
}

// Inductions returns the induction variables of a loop with one entry edge and one back edge.
func (l *Loop) Inductions() []Induction {
	entries, backs := l.Entries(), l.BackEdges()
	if len(entries) != 1 || len(backs) != 1 {
		return nil
	}
	var found []Induction
	for _, phi := range l.Header().phis {
		t := phi.Type()
		if !t.IsScalar() || t.kind != IntType && t.kind != PointerType {
			continue
		}
		iv := Induction{Phi: phi, Start: phi.Incoming(entries[0]).uncopied(), Next: phi.Incoming(backs[0])}
		if iv.findStep() {
			found = append(found, iv)
		}
	}
	return found
}

func (f *Func) overflowIsUndefined(t *Type) bool {
	switch {
	case f.SignedWraps() || f.SignedTraps():
		return false
	case t.kind == PointerType:
		return !f.has(wire.Function_WRAPV_POINTER)
	default:
		return !t.IsUnsigned()
	}
}

// findStep follows Next back to the phi. Conversions that lose none of the
// phi's bits are allowed, as GCC steps a narrow variable in an unsigned type.
func (iv *Induction) findStep() bool {
	t, step := iv.Phi.Type(), new(big.Int)
	iv.NoWrap = iv.Phi.block.fn.overflowIsUndefined(t)
	const maxChain = 16
	v := iv.Next
	for n := 0; v != iv.Phi.Result(); n++ {
		i := v.def
		if i == nil || n == maxChain || !v.typ.IsScalar() || v.typ.kind == FloatType || v.typ.bits < t.bits {
			return false
		}
		by, constant := BigInt(i.Arg(1).uncopied())
		switch {
		case i.op == Copy:
		case i.op == Convert:
			iv.NoWrap = false
		case constant && (i.op == Add || i.op == PtrAdd):
			step.Add(step, by)
		case constant && i.op == Sub:
			step.Sub(step, by)
		default:
			return false
		}
		v = i.args[0]
	}
	wrapped := wrap(step, t.bits, false)
	if t.kind == IntType && wrapped.Cmp(step) != 0 {
		iv.NoWrap = false
	}
	iv.Step = wrapped.Int64()
	return wrapped.IsInt64() && iv.Step != 0 && iv.Step != math.MinInt64
}

// uncopied returns the register or constant that v is a copy of, or else v.
// Until GCC has optimised a function, even the 0 of `i = 0` is behind a copy.
func (v *Value) uncopied() *Value {
	for v != nil && v.def != nil && v.def.op == Copy && v.def.args[0].operand() && !v.def.args[0].IsAbnormal() {
		v = v.def.args[0]
	}
	return v
}
