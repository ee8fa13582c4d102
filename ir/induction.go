package ir

import (
	"math"
	"math/big"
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
		iv := Induction{Phi: phi, Start: phi.Incoming(entries[0]), Next: phi.Incoming(backs[0])}
		if iv.findStep() {
			found = append(found, iv)
		}
	}
	return found
}

// findStep follows Next back to the phi. Conversions that lose none of the
// phi's bits are allowed, as GCC steps a narrow variable in an unsigned type.
func (iv *Induction) findStep() bool {
	t, step := iv.Phi.Type(), new(big.Int)
	iv.NoWrap = t.kind == PointerType || !t.IsUnsigned()
	iv.NoWrap = iv.NoWrap && !iv.Phi.block.fn.SignedWraps() && !iv.Phi.block.fn.SignedTraps()
	const maxChain = 16
	v := iv.Next
	for n := 0; v != iv.Phi.Result(); n++ {
		i := v.def
		if i == nil || n == maxChain || !v.typ.IsScalar() || v.typ.kind == FloatType || v.typ.bits < t.bits {
			return false
		}
		by, constant := BigInt(i.Arg(1))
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

// A Count describes a loop whose only exit compares an induction variable with
// a limit, once in every iteration. The loop goes on while `Tested Compare Limit`.
// A call in the loop may still leave it early, by throwing or by exiting.
type Count struct {
	Induction
	Test    *Instr // the If
	Exit    *Edge
	Tested  *Value // the result of Phi, or Next
	Compare Op     // Ne, or Lt or Le if Step is positive, or Gt or Ge if negative
	Limit   *Value // the same in each iteration
}

// Count reports whether the number of iterations is known when the loop is entered.
func (l *Loop) Count() (Count, bool) {
	exits, inductions := l.Exits(), l.Inductions()
	if len(exits) != 1 || len(inductions) == 0 {
		return Count{}, false
	}
	from := exits[0].from
	test := from.Terminator()
	if test == nil || test.op != If || !test.compare.IsComparison() || from.Loop().Header() != l.Header() ||
		!from.fn.Dominators().Dominates(from, l.BackEdges()[0].from) {
		return Count{}, false
	}
	stay := test.compare
	if exits[0].kind == True {
		stay = stay.Negated()
	}
	for _, iv := range inductions {
		for side, compare := range []Op{stay, stay.Swapped()} {
			c := Count{iv, test, exits[0], test.args[side], compare, test.args[1-side]}
			if (c.Tested == iv.Phi.Result() || c.Tested == iv.Next) && l.IsInvariant(c.Limit) && c.terminates() {
				return c, true
			}
		}
	}
	return Count{}, false
}

// terminates reports whether the variable meets the limit without wrapping past it.
func (c Count) terminates() bool {
	up, unit := c.Step > 0, c.Step == 1 || c.Step == -1
	switch c.Compare {
	case Ne:
		if distance, ok := c.constantDistance(); ok {
			return distance.Mod(distance, c.stride()).Sign() == 0
		}
		return unit || c.NoWrap
	case Lt, Gt:
		return up == (c.Compare == Lt) && (unit || c.NoWrap || c.hasRoomPastLimit())
	case Le, Ge:
		return up == (c.Compare == Le) && (c.NoWrap || c.hasRoomPastLimit())
	}
	return false
}

func (c Count) hasRoomPastLimit() bool {
	limit, ok := BigInt(c.Limit)
	return ok && c.Tested.typ.holds(limit.Add(limit, big.NewInt(c.Step)))
}

func (c Count) stride() *big.Int { return new(big.Int).Abs(big.NewInt(c.Step)) }

// constantDistance returns how far the limit is ahead of the first value tested.
func (c Count) constantDistance() (*big.Int, bool) {
	first, knownStart := BigInt(c.Start)
	limit, knownLimit := BigInt(c.Limit)
	if !knownStart || !knownLimit {
		return nil, false
	}
	t := c.Tested.typ
	if c.Tested == c.Next {
		first = wrap(first.Add(first, big.NewInt(c.Step)), t.bits, t.IsUnsigned())
	}
	distance := limit.Sub(limit, first)
	if c.Step < 0 {
		distance.Neg(distance)
	}
	if c.Compare == Ne {
		distance = wrap(distance, t.bits, true)
	}
	return distance, true
}

// Trips returns how often the back edge is taken, if that is a constant. It is
// the number of iterations for a loop that tests first, and one less for a loop
// that tests last.
func (c Count) Trips() (uint64, bool) {
	distance, ok := c.constantDistance()
	if !ok {
		return 0, false
	}
	one := big.NewInt(1)
	if c.Compare != Le && c.Compare != Ge {
		distance.Sub(distance, one)
	}
	if distance.Sign() < 0 {
		return 0, true
	}
	trips := distance.Div(distance, c.stride()).Add(distance, one)
	return trips.Uint64(), trips.IsUint64()
}

// Trips computes [Count.Trips] as a u64, at a point before the loop where its
// Start and Limit are known. It reports false if the variable is wider than that.
func (b *Builder) Trips(c Count) (*Value, bool) {
	u64, t := b.UintType(64), c.Tested.typ
	if n, ok := c.Trips(); ok {
		return b.Uint(u64, n), true
	}
	if !t.wholeBytes() || t.bits > 64 {
		return nil, false
	}
	// In an unsigned type, where nothing overflows.
	u := b.UintType(t.bits)
	first, limit := b.Convert(c.Start, u), b.Convert(c.Limit, u)
	if c.Tested == c.Next {
		first = b.Add(first, b.BigInt(u, wrap(big.NewInt(c.Step), t.bits, true)))
	}
	low, high := first, limit
	if c.Step < 0 {
		low, high = high, low
	}
	distance, stride, one := b.Convert(b.Sub(high, low), u64), b.BigInt(u64, c.stride()), b.Uint(u64, 1)
	if c.Compare == Ne {
		return b.Div(distance, stride), true
	}
	if c.Compare == Lt || c.Compare == Gt {
		distance = b.Sub(distance, one)
	}
	if t.kind == PointerType {
		t = u
	}
	entered := b.Op(c.Compare, b.Convert(first, t), b.Convert(limit, t))
	return b.Select(entered, b.Add(b.Div(distance, stride), one), b.Zero(u64)), true
}
