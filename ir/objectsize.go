package ir

import (
	"math/big"
	"slices"
)

// An Extent says what a pointer points into.
type Extent struct {
	// Object is a local (a parameter passed by value too), a global or a string;
	// or for heap and alloca memory, the register that the allocation returned; or
	// for a C++ object that is passed by value but arrives as an address, that register.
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
	s := sizer{known: map[*Value]Extent{}, pointerBits: pointer.typ.bits}
	// While nothing can change the function, the answers for a chain of pointers are kept.
	if fn := Decompose(pointer).Base.fn; fn != nil && !fn.hasEditor && pointer.typ.IsScalar() && pointer.typ.kind == PointerType {
		if fn.analyses.extents == nil {
			fn.analyses.extents = s.known
		}
		s.known = fn.analyses.extents
	}
	x := s.behind(pointer)
	return x, x.Object != nil
}

// A sizer's Extents have no Object if they are unknown.
type sizer struct {
	known       map[*Value]Extent
	pointerBits int
}

func (s *sizer) behind(p *Value) Extent {
	if p.IsPlace() {
		return Extent{} // what it holds is in memory
	}
	a := Decompose(p)
	return s.past(s.atBase(a.Base), a)
}

// past moves an extent by an address's distance from its base.
func (s *sizer) past(x Extent, a Address) Extent {
	x = x.moved(big.NewInt(a.Offset), 1)
	for _, term := range a.Terms {
		if term.Stride < 0 {
			return Extent{}
		}
		x = x.moved(s.offset(term.Index), term.Stride)
	}
	return x
}

func (s *sizer) atBase(base *Value) Extent {
	if base.kind == Local || base.kind == StringConst || base.kind == GlobalRef {
		g := base.global
		if base.typ.sized() && (g == nil || g.Is(Defined) && !g.Is(Weak) && !base.typ.endsOpen(maxTypeDepth)) {
			return Extent{Object: base, Size: base.typ.size}
		}
	}
	if base.kind == Reg && base.IsParam() {
		return passedByValue(base)
	}
	if x, seen := s.known[base]; seen || base.def == nil || base.typ.kind != PointerType {
		return x
	}
	s.known[base] = Extent{} // so a pointer that depends on itself is unknown
	switch def := base.def; def.op {
	case Phi:
		s.known[base] = s.agreed(def.args)
	case Select:
		s.known[base] = s.agreed(def.args[1:])
	case Call:
		s.known[base] = allocated(def)
	case Copy, Convert, PtrAdd:
		if derivesPointer(def) {
			var step Address
			if def.op == PtrAdd {
				step.addTerm(def.args[1], 1, base.typ.bits)
			}
			s.known[base] = s.past(s.behind(def.args[0]), step)
		}
	}
	return s.known[base]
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

// passedByValue finds the copy behind a parameter that the source declares as an object.
func passedByValue(param *Value) Extent {
	if !param.typ.IsReference() {
		return Extent{}
	}
	params, declared := param.fn.params, param.fn.typ.params
	n := slices.Index(params, param)
	if n < 0 || len(params) != len(declared) || !declared[n].aggregate() || !declared[n].sized() {
		return Extent{}
	}
	return Extent{Object: param, Size: declared[n].size}
}

// endsOpen reports whether an initialiser can make an object larger than its type.
func (t *Type) endsOpen(depth int) bool {
	if depth == 0 {
		return true
	}
	last := t.fields
	if t.kind == StructType && len(last) > 0 {
		last = last[len(last)-1:]
	}
	return t.kind == ArrayType && t.size == 0 || slices.ContainsFunc(last, func(f Field) bool { return f.Type.endsOpen(depth - 1) })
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

// maxConstantSteps bounds the instructions that are looked into for one constant.
const maxConstantSteps = 64

// constant returns the value of an integer, or nil. Until GCC has optimised a
// function, the offset of p+i is arithmetic on registers even if i is known.
func constant(v *Value) *big.Int {
	steps := 0
	var value func(v *Value) *big.Int
	value = func(v *Value) *big.Int {
		def := v.def
		if steps++; def == nil || v.typ.kind != IntType || steps > maxConstantSteps || !def.op.IsArithmetic() {
			n, _ := BigInt(v)
			return n
		}
		x, y := value(def.args[0]), new(big.Int)
		if len(def.args) > 1 {
			y = value(def.args[1])
		}
		if x == nil || y == nil {
			return nil
		}
		switch def.op {
		case Copy, Convert:
		case Neg:
			x.Neg(x)
		case Add:
			x.Add(x, y)
		case Sub:
			x.Sub(x, y)
		case Mul:
			x.Mul(x, y)
		default:
			return nil
		}
		return wrap(x, v.typ.bits, v.typ.IsUnsigned())
	}
	return value(v)
}

// offset reads an offset or index. GCC holds one that is as wide as a pointer as
// unsigned, even if it is negative.
func (s *sizer) offset(v *Value) *big.Int {
	n := constant(v)
	if n == nil {
		return nil
	}
	return wrap(n, s.pointerBits, false)
}

func allocated(call *Instr) Extent {
	signature := call.Signature()
	if signature == nil || len(signature.allocSize) == 0 {
		return Extent{}
	}
	size := big.NewInt(1)
	for _, param := range signature.allocSize {
		arg := call.Arg(int(param) - 1)
		if arg == nil || constant(arg) == nil || constant(arg).Sign() < 0 {
			return Extent{}
		}
		size.Mul(size, constant(arg))
	}
	if !size.IsInt64() {
		return Extent{}
	}
	return Extent{Object: call.Result(), Size: size.Int64()}
}
