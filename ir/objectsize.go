package ir

import "math/big"

// An Extent says what a pointer points into.
type Extent struct {
	// Object is a local (a parameter passed by value too), a global or a string;
	// or for heap and alloca memory, the register that the allocation returned.
	Object *Value
	Size   int64 // of the whole object, in bytes
	Offset int64 // of the pointer from the object's start; it may lie outside
}

// Remaining returns how many bytes can be accessed from the pointer on.
func (x Extent) Remaining() int64 {
	if x.Offset < 0 {
		return 0
	}
	return max(x.Size-x.Offset, 0)
}

// ObjectSize finds the one object that a pointer points into, if that, its size
// and the offset are certain. It follows copies, constant offsets, and phis whose
// arguments agree, at any -O level, but does not look through memory or calls.
// The size of a global that another unit may define is not certain.
func ObjectSize(pointer *Value) (Extent, bool) {
	s := sizer{known: map[*Value]Extent{}}
	x := s.behind(pointer)
	return x, x.Object != nil
}

// A sizer's Extents have no Object if they are unknown.
type sizer struct{ known map[*Value]Extent }

func (s *sizer) behind(p *Value) Extent {
	if p.kind == Addr {
		return s.of(p.args[0])
	}
	if x, seen := s.known[p]; seen || p.def == nil || p.typ.kind != PointerType {
		return x
	}
	s.known[p] = Extent{} // so a pointer that depends on itself is unknown
	var x Extent
	switch def := p.def; def.op {
	case Copy, Convert:
		x = s.behind(def.args[0])
	case PtrAdd:
		x = s.behind(def.args[0]).moved(signedConstant(def.args[1]), 1)
	case Phi:
		x = s.agreed(def.args)
	case Select:
		x = s.agreed(def.args[1:])
	case Call:
		x = allocated(def)
	}
	s.known[p] = x
	return x
}

func (s *sizer) agreed(pointers []*Value) Extent {
	x := s.behind(pointers[0])
	for _, p := range pointers[1:] {
		if s.behind(p) != x {
			return Extent{}
		}
	}
	return x
}

func (s *sizer) of(place *Value) Extent {
	switch place.kind {
	case Deref:
		return s.behind(place.args[0]).moved(big.NewInt(place.small), 1)
	case Member:
		if offset := place.Field().BitOffset; offset >= 0 && offset%8 == 0 {
			return s.of(place.args[0]).moved(big.NewInt(offset/8), 1)
		}
	case Element:
		if place.typ.sized() {
			return s.of(place.args[0]).moved(signedConstant(place.args[1]), place.typ.size)
		}
	case Local, StringConst, GlobalRef:
		g := place.global
		if place.typ.sized() && (g == nil || g.Is(Defined) && !g.Is(Weak) && !place.typ.endsOpen()) {
			return Extent{Object: place, Size: place.typ.size}
		}
	}
	return Extent{}
}

// endsOpen reports whether an initialiser can make an object larger than its type.
func (t *Type) endsOpen() bool {
	for range maxTypeDepth {
		if len(t.fields) == 0 {
			return t.kind == ArrayType && t.size == 0
		}
		t = t.fields[len(t.fields)-1].Type
	}
	return true
}

func (x Extent) moved(count *big.Int, stride int64) Extent {
	if count == nil || x.Object == nil {
		return Extent{}
	}
	count.Mul(count, big.NewInt(stride)).Add(count, big.NewInt(x.Offset))
	if !count.IsInt64() {
		return Extent{}
	}
	x.Offset = count.Int64()
	return x
}

// constant returns the value of an integer, through copies and conversions, or nil.
func constant(v *Value) *big.Int {
	if def := v.def; def != nil && (def.op == Copy || def.op == Convert) && v.typ.kind == IntType {
		if n := constant(def.args[0]); n != nil {
			return wrap(n, v.typ.bits, v.typ.IsUnsigned())
		}
	}
	n, _ := BigInt(v)
	return n
}

// signedConstant reads an offset, which GCC holds as unsigned even if it is negative.
func signedConstant(v *Value) *big.Int {
	n := constant(v)
	if n == nil || v.typ.bits < 32 {
		return n
	}
	return wrap(n, v.typ.bits, false)
}

func allocated(call *Instr) Extent {
	signature := call.Signature()
	if signature == nil || len(signature.allocSize) == 0 {
		return Extent{}
	}
	size := big.NewInt(1)
	for _, param := range signature.allocSize {
		arg := call.Arg(int(param) - 1)
		if arg == nil || constant(arg) == nil {
			return Extent{}
		}
		size.Mul(size, constant(arg))
	}
	if !size.IsInt64() || size.Sign() < 0 {
		return Extent{}
	}
	return Extent{Object: call.Result(), Size: size.Int64()}
}
