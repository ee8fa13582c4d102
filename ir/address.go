package ir

import (
	"math"
	"slices"
	"strings"
)

// An Address says where a place lies, or where a pointer points: Offset bytes and
// all the Terms past Base. The sum wraps around as a pointer does. With 4-byte cells:
//
//	s.cells[2]       Base s, Offset that of cells + 8
//	&(*p_1+16)[i_2]  Base p_1, Offset 16, Terms {i_2, 4}
//
// A bit-field lies at the byte that holds its first bit. Two addresses with
// different Bases may still be the same: [Instr.Allocates] and GCC's alias oracle
// can tell them apart.
type Address struct {
	// Base is a place that stands for its own start: a local, a global, a string or
	// an opaque one. Otherwise it is a pointer. [Value.IsPlace] tells which.
	Base   *Value
	Offset int64  // may be negative, or lie outside the object
	Terms  []Term // from Base outwards; if there are none, Offset is the whole distance
}

// A Term is a part of an [Address] that is not in its Offset: Index times Stride bytes.
type Term struct {
	// Index is an integer. It is a constant only if Stride is not known, or if one of
	// the two is huge. It is nil if nothing in the IR gives the distance, as for a
	// member that follows an array of variable length; Stride is then -1.
	Index  *Value
	Stride int64 // -1 if known only at run time, as for a row of variable length
}

// Decompose takes a place or a pointer apart, through members, elements,
// dereferences and addresses. It looks at no instruction, so the result is made of
// v's own operands. For a place that holds a pointer, it is where that place lies.
func Decompose(v *Value) Address {
	var a Address
	a.descend(v)
	slices.Reverse(a.Terms)
	return a
}

// Trace is like [Decompose], but also follows a pointer back through Copy, PtrAdd
// and Convert. It stops at anything else: a parameter, a phi, a select, a load, a
// call, or a conversion from an integer or from another address space.
//
//	q_2: *i32 = ptr_add p_1, 8
//	x_3: i32 = load (*q_2+4)     // Base p_1, Offset 12; Decompose gives q_2 and 4
func Trace(v *Value) Address {
	var a Address
	a.descend(v)
	// Halfway through an edit, a register may be defined by itself.
	for steps := int32(0); derivesPointer(a.Base.def) && steps < a.Base.fn.regCount; steps++ {
		def := a.Base.def
		if def.op == PtrAdd {
			a.addTerm(def.args[1], 1, def.results[0].typ.bits)
		}
		a.descend(def.args[0])
	}
	slices.Reverse(a.Terms)
	return a
}

func derivesPointer(i *Instr) bool {
	if i == nil || i.op != Copy && i.op != Convert && i.op != PtrAdd || i.args[0].IsPlace() {
		return false
	}
	from, to := i.args[0].typ, i.results[0].typ
	return from.kind == PointerType && to.kind == PointerType && from.family == to.family
}

// descend makes v's base that of a, and adds v's distance from it, last term first.
func (a *Address) descend(v *Value) {
	for ; ; v = v.args[0] {
		switch v.kind {
		case Addr:
		case Deref:
			a.addBytes(v.small, true)
		case Member:
			bits := v.Field().BitOffset
			a.addBytes(bits/8, bits >= 0)
		case Element:
			if v.typ.sized() {
				a.addTerm(v.args[1], v.typ.size, 64) // no target's pointers are wider
			} else {
				a.Terms = append(a.Terms, Term{v.args[1], -1})
			}
		default:
			a.Base = v
			return
		}
	}
}

func (a *Address) addBytes(n int64, known bool) {
	if sum := a.Offset + n; known && sum < a.Offset == (n < 0) {
		a.Offset = sum
	} else {
		a.Terms = append(a.Terms, Term{nil, -1})
	}
}

// addTerm puts a constant into the Offset if it means the same with 32-bit pointers
// as with 64-bit ones. GCC holds one as wide as a pointer as unsigned, even if it is negative.
func (a *Address) addTerm(index *Value, stride int64, pointerBits int) {
	if n, constant := BigInt(index); constant && n.BitLen() <= 64 && stride <= math.MaxInt32 {
		if n := wrap(n, min(pointerBits, 64), false).Int64(); n == int64(int32(n)) {
			a.addBytes(n*stride, true)
			return
		}
	}
	a.Terms = append(a.Terms, Term{index, stride})
}

// An Access is a read or a write of a place.
type Access struct {
	Place  *Value
	Writes bool // otherwise it reads
}

// Accesses returns the places among the instruction's results, which it writes, and
// then those among its arguments, which it reads. A Clobber counts as a write.
//
//	s = call @f(t, &u)  // writes s, reads t
//
// A call, an asm or an opaque instruction may touch other memory too, such as u:
// see [Instr.Reads] and [Instr.Writes].
func (i *Instr) Accesses() []Access {
	var accesses []Access
	for n, v := range slices.Concat(i.results, i.args) {
		if v != nil && v.IsPlace() {
			accesses = append(accesses, Access{v, n < len(i.results)})
		}
	}
	return accesses
}

// Allocates reports whether the instruction is a call that returns null or a new
// object, which no older pointer points into. The one exception is reused: the
// pointer given to realloc, which may return it. For the others reused is nil.
//
// It knows malloc, calloc, realloc, aligned_alloc, strdup, strndup, alloca and
// arrays of variable length, and C++'s plain global new and new[]. It may come to
// know more. A function that this unit defines is never among them, whatever its
// name, since the unit may see the memory that it hands out.
func (i *Instr) Allocates() (reused *Value, ok bool) {
	g := i.Callee()
	if g == nil || g.Is(Defined) || !g.Is(Public) {
		return nil, false
	}
	// The attribute malloc would not do: with a deallocator, it promises no new object.
	if strings.HasPrefix(g.symbol, "_Z") {
		return nil, slices.Contains([]string{"_Znwm", "_Znam", "_Znwj", "_Znaj"}, g.symbol)
	}
	if !g.Is(Builtin | System) {
		return nil, false
	}
	switch strings.TrimPrefix(g.name, "__builtin_") {
	case "malloc", "calloc", "aligned_alloc", "strdup", "strndup", "alloca", "alloca_with_align", "alloca_with_align_and_max":
		return nil, true
	case "realloc":
		return i.Arg(0), len(i.args) > 0
	}
	return nil, false
}
