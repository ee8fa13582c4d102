package ir

import "math/big"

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

// Trips computes [Count.Trips] as a u64, in the loop's [Editor.Preheader]. It
// reports false, and adds nothing, unless the variable has 8, 16, 32 or 64 bits.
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
