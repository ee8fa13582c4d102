package ir

import "math/big"

// setInt stores n in an IntConst.
func (v *Value) setInt(n *big.Int) {
	if n.IsInt64() {
		v.small = n.Int64()
	} else {
		v.wide = n
	}
}

// integer reads what setInt has stored.
func (v *Value) integer() *big.Int {
	if v.wide != nil {
		return new(big.Int).Set(v.wide)
	}
	return big.NewInt(v.small)
}

// Bounds returns the numbers of Low and High, whatever their type.
func (c Case) Bounds() (low, high *big.Int) { return c.Low.integer(), c.High.integer() }

// CanCompare reports whether [Editor.Branch] takes x and y. It takes scalars, and also two
// values of one _BitInt type, until GCC has cut the wide ones into words.
func (f *Func) CanCompare(x, y *Value) bool {
	if !x.operand() || !y.operand() || checkComparable(x.typ, y.typ) != nil {
		return false
	}
	bitInt := x.typ.kind == OtherType && x.typ.name == "bitint_type"
	return x.typ.IsScalar() || bitInt && (!f.AfterIPA() || 8*x.typ.size <= int64(f.tables.info.GetPointerBits()))
}

func powerOfTwo(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }

// wrap reduces n to the range of a bits-wide integer, as two's complement does.
func wrap(n *big.Int, bits int, unsigned bool) *big.Int {
	modulus := powerOfTwo(bits)
	n = new(big.Int).Mod(n, modulus)
	if !unsigned && bits > 0 && n.Bit(bits-1) == 1 {
		n.Sub(n, modulus)
	}
	return n
}

func (t *Type) holds(n *big.Int) bool {
	if n.Sign() >= 0 && n.BitLen() < t.bits {
		return true
	}
	return wrap(n, t.bits, t.IsUnsigned()).Cmp(n) == 0
}

// fromWords reads two's complement, low word first.
func fromWords(words []uint64) *big.Int {
	n := new(big.Int)
	for i := len(words) - 1; i >= 0; i-- {
		n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(words[i]))
	}
	return wrap(n, 64*len(words), false)
}

func toWords(n *big.Int) []uint64 {
	words := make([]uint64, n.BitLen()/64+1)
	for i := range words {
		words[i] = wrap(new(big.Int).Rsh(n, uint(64*i)), 64, true).Uint64()
	}
	return words
}
