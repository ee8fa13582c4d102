package ir

import (
	"math"
	"math/big"
	"math/bits"
)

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

// Trips computes [Count.Trips] as a u64, in the loop's [Editor.Preheader], by code
// that needs nothing of libgcc. It reports false, and adds nothing, unless the
// variable has 8, 16, 32 or 64 bits.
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
	first, limit := b.Convert(c.Start, u), b.Convert(b.onEntry(c.Limit, c.Phi.block), u)
	if c.Tested == c.Next {
		first = b.Add(first, b.BigInt(u, wrap(big.NewInt(c.Step), t.bits, true)))
	}
	low, high := first, limit
	if c.Step < 0 {
		low, high = high, low
	}
	word := b.UintType(max(t.bits, 32))
	distance, stride := b.Convert(b.Sub(high, low), word), c.stride().Uint64()
	if c.Compare == Ne {
		return b.Convert(b.quotient(distance, stride), u64), true
	}
	if c.Compare == Lt || c.Compare == Gt {
		distance = b.Sub(distance, b.Uint(word, 1))
	}
	if t.kind == PointerType {
		t = u
	}
	entered := b.Op(c.Compare, b.Convert(first, t), b.Convert(limit, t))
	return b.Select(entered, b.Add(b.Convert(b.quotient(distance, stride), u64), b.Uint(u64, 1)), b.Zero(u64)), true
}

// quotient divides a u32 or u64 by a constant. A 32-bit target calls libgcc to divide
// a u64, and some do so for a u32. So there it multiplies, as in Granlund and
// Montgomery, "Division by invariant integers using multiplication" (1994).
func (b *Builder) quotient(x *Value, by uint64) *Value {
	t, log := x.typ, bits.Len64(by-1)
	switch {
	case by == 1:
		return x
	case by&(by-1) == 0:
		return b.Shr(x, b.Uint(t, uint64(log)))
	case b.SizeType().bits == 64:
		return b.Div(x, b.Uint(t, by))
	}
	scaled, _ := bits.Div64(1<<log-by, 0, by)
	high := b.highProduct(x, scaled>>(64-t.bits)+1)
	return b.Shr(b.Add(high, b.Shr(b.Sub(x, high), b.Uint(t, 1))), b.Uint(t, uint64(log-1)))
}

// highProduct returns the upper half of x times a constant of its type, a u32 or u64.
func (b *Builder) highProduct(x *Value, by uint64) *Value {
	u32, u64 := b.UintType(32), b.UintType(64)
	upper := func(v *Value) *Value { return b.Shr(v, b.Uint(u32, 32)) }
	lower := func(v *Value) *Value { return b.Convert(b.Convert(v, u32), u64) }
	byUpper, byLower := b.Uint(u64, by>>32), b.Uint(u64, by&math.MaxUint32)
	carry := upper(b.Mul(lower(x), byLower))
	if x.typ.bits == 32 {
		return b.Convert(carry, u32)
	}
	first := b.Add(b.Mul(upper(x), byLower), carry)
	second := b.Add(b.Mul(lower(x), byUpper), lower(first))
	return b.Add(b.Add(b.Mul(upper(x), byUpper), upper(first)), upper(second))
}

// onEntry repeats here what a loop's header does to compute v.
func (b *Builder) onEntry(v *Value, header *Block) *Value {
	if v.def == nil || v.def.block != header {
		return v
	}
	i := v.def.duplicate()
	for n, arg := range i.args {
		i.args[n] = b.onEntry(arg, header)
	}
	b.place(i)
	return i.Result()
}
