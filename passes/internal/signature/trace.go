package signature

import "github.com/gimbal-gcc/gimbal/ir"

// maxOffset keeps sums of offsets far from overflow.
const maxOffset = 1 << 24

// An Address says where a place lies, or where a pointer points.
type Address struct {
	Base   *ir.Value // as in an [ir.Address]
	Offset int64     // in bytes
	Exact  bool      // Offset is the whole distance, and a moderate one
}

func (a Address) plus(bytes int64, exact bool) Address {
	isModerate := func(n int64) bool { return -maxOffset < n && n < maxOffset }
	return Address{a.Base, a.Offset + bytes, a.Exact && exact && isModerate(bytes) && isModerate(a.Offset+bytes)}
}

// IsPointer reports whether v is a pointer into ordinary memory, and not a place that holds one.
func IsPointer(v *ir.Value) bool {
	return !v.IsPlace() && v.Type().Kind() == ir.PointerType && v.Type().IsScalar()
}

// Trace is like [ir.Trace], but follows each pointer back only once, however many are derived from it.
func (u *Unit) Trace(v *ir.Value) Address {
	a := ir.Decompose(v)
	return u.traceBase(a.Base).plus(a.Offset, len(a.Terms) == 0)
}

func (u *Unit) traceBase(base *ir.Value) Address {
	def := base.Def()
	if !derivesPointer(def) {
		return Address{Base: base, Exact: true}
	}
	a, known := u.traced[base]
	if !known {
		if a = u.Trace(def.Arg(0)); def.Op() == ir.PtrAdd {
			a = a.plus(signedOffset(def.Arg(1)))
		}
		u.traced[base] = a
	}
	return a
}

func derivesPointer(i *ir.Instr) bool {
	return i != nil && (i.Op() == ir.Copy || i.Op() == ir.Convert || i.Op() == ir.PtrAdd) && IsPointer(i.Arg(0)) && IsPointer(i.Result())
}

// signedOffset reads what is added to a pointer, which GCC holds as unsigned even if it is negative.
func signedOffset(v *ir.Value) (bytes int64, constant bool) {
	n, constant := ir.Uint(v)
	spare := max(64-v.Type().Bits(), 0)
	return int64(n) << spare >> spare, constant
}
