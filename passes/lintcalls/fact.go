package lintcalls

import "github.com/gimbal-gcc/gimbal/ir"

// A symbol names a value that is not known: the address of an object, or the result
// of an instruction. Its identity is the pointer.
type symbol struct {
	local  *ir.Value // or a string
	global *ir.Global
}

func (s *symbol) isObject() bool { return s != nil && (s.local != nil || s.global != nil) }

// A fact says that an integer or pointer is base + index + n. Either symbol may be absent.
type fact struct {
	base, index *symbol
	n           int64

	// via is the parameter, from 1, that the value came by in a call that is being followed.
	via int

	// maybeConst marks a value that may be a constant which this pass cannot work out.
	// Either arm of a branch on it may then be dead code, so neither gets findings.
	maybeConst bool
}

func number(n int64) fact { return fact{n: n} }

func unknown(maybeConst bool) fact { return fact{base: new(symbol), maybeConst: maybeConst} }

func (f fact) isNumber() bool { return f.base == nil && f.index == nil }
func (f fact) isZero() bool   { return f.isNumber() && f.n == 0 }
func (f fact) isFixed() bool {
	return f.isNumber() || f.maybeConst || f.base.isObject() && f.index == nil
}

// sameSymbols reports whether two facts differ only by a constant.
func (f fact) sameSymbols(other fact) bool { return f.base == other.base && f.index == other.index }

// fit gives a number the range of its type.
func fit(n int64, t *ir.Type) int64 {
	unused := 64 - t.Bits()
	if t.IsUnsigned() && t.Kind() != ir.PointerType {
		return int64(uint64(n) << unused >> unused)
	}
	return n << unused >> unused
}

func isWord(t *ir.Type) bool {
	return t.IsScalar() && t.Kind() != ir.FloatType && t.Bits() <= 64
}

// calculate applies an op to two numbers of type t. A unary op ignores y.
func calculate(op ir.Op, x, y int64, t *ir.Type) (int64, bool) {
	unsigned := t.IsUnsigned()
	less := func(a, b int64) bool { return unsigned && uint64(a) < uint64(b) || !unsigned && a < b }
	switch op {
	case ir.Convert:
		return x, true
	case ir.Neg:
		return -x, true
	case ir.Not:
		return ^x, true
	case ir.Add:
		return x + y, true
	case ir.Sub, ir.PtrDiff:
		return x - y, true
	case ir.Mul:
		return x * y, true
	case ir.And:
		return x & y, true
	case ir.Or:
		return x | y, true
	case ir.Xor:
		return x ^ y, true
	case ir.Shl:
		return x << uint64(y), true
	case ir.Eq, ir.Ne:
		return truth((x == y) == (op == ir.Eq)), true
	case ir.Lt, ir.Ge:
		return truth(less(x, y) == (op == ir.Lt)), true
	case ir.Gt, ir.Le:
		return truth(less(y, x) == (op == ir.Gt)), true
	}
	if x < 0 || y <= 0 {
		return 0, false
	}
	switch op {
	case ir.Div:
		return x / y, true
	case ir.Rem:
		return x % y, true
	case ir.Shr:
		return x >> y, true
	case ir.Min:
		return min(x, y), true
	case ir.Max:
		return max(x, y), true
	}
	return 0, false
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}
